/* Spans: where an array's elements are, as a plain value that holds no reference. Operations
 * reshape them freely on the stack, which is why a warm call allocates nothing. */
#ifndef FOIL_ARRAY_SPAN_H
#define FOIL_ARRAY_SPAN_H

#include "array/type.h"

#include <foil/buffer.h>
#include <foil/shape.h>

/* A repeat triples the axes, and the words of an element make one more. */
enum { SPAN_MAX_RANK = (3 * FOIL_MAX_RANK) + 1 };

typedef struct {
    int rank;
    int64_t size[SPAN_MAX_RANK];
} array_shape;

typedef struct {
    foil_buffer *buffer;
    array_type type;
    int64_t offset, maxsize; /* bytes to the first element, and to a union's first selector */
    array_shape shape;
    int64_t stride[SPAN_MAX_RANK];
} array_span;

/* Bit n stands for axis n. */
typedef uint32_t axis_set;

static inline bool has_axis(axis_set axes, int axis) {
    return (axes >> axis) & 1;
}

static inline axis_set all_axes(int rank) {
    return (1U << rank) - 1;
}

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a / b) + (a % b != 0);
}

static inline int bit_length(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

#define VECTOR_SHAPE(length) (&(const array_shape){1, {(length)}})
#define SCALAR_SHAPE (&(const array_shape){0, {0}})

int64_t shape_count(const array_shape *shape);
bool shape_equal(const array_shape *a, const array_shape *b);

/* The axes in the set, in order. */
array_shape shape_subset(const array_shape *shape, axis_set axes);

/* Widens `shape` to what it and `other` broadcast to, if there is such a shape. */
bool shape_broadcast(array_shape *shape, const array_shape *other);

/* For messages: SHAPE_TEXT(shape) is like "(2, 3)", and lasts to the end of the statement. */
typedef struct {
    char text[(SPAN_MAX_RANK * 22) + 3];
} shape_text;
shape_text shape_describe(const array_shape *shape);
#define SHAPE_TEXT(shape) (shape_describe(shape).text)

/* Row-major from the start of the buffer, with a union's selectors after the last slot. */
array_span span_dense(foil_buffer *buffer, array_type type, const array_shape *shape);

static inline int64_t span_count(const array_span *span) {
    return shape_count(&span->shape);
}

bool span_is_dense(const array_span *span);
bool span_is_aligned(const array_span *span);

static inline bool span_is_plain(const array_span *span, array_type type) {
    return span->type == type && span_is_dense(span) && span_is_aligned(span);
}

/* The lowest and highest positions, in elements from the first, of a span that is not empty. */
void span_reach(const array_span *span, int64_t *lowest, int64_t *highest);

bool span_overlaps(const array_span *a, const array_span *b);
bool span_same_places(const array_span *a, const array_span *b);

/* False unless each element is sure to have a place of its own. */
bool span_is_distinct(const array_span *span);

/* These change a span in place, and trust their arguments. */
void span_advance(array_span *span, int64_t elements);
void span_slice(array_span *span, int axis, int64_t start, int64_t count, int64_t step);
void span_select(array_span *span, int axis, int64_t index);
void span_insert_axis(array_span *span, int axis, int64_t size, int64_t stride);
void span_permute(array_span *span, const int *order);

/* Moves the axes in the set to the end, keeping their order. */
void span_move_last(array_span *span, axis_set axes);

/* Each gives false, and changes nothing, where it cannot be done. */
bool span_broadcast(array_span *span, const array_shape *shape);
bool span_reshape(array_span *span, const array_shape *shape);

/* `count` values of `type` that start `offset` bytes into each element, along a new last axis. The
 * element's size must be a multiple of the type's. */
array_span span_field(const array_span *span, array_type type, int64_t offset, int64_t count);

array_span span_selectors(const array_span *span);

/* Splits the elements of two spans of one type into unsigned words, along a new last axis, so that
 * a few kernels can move any type. A union's selectors make a second plane. Gives how many. */
typedef struct {
    array_span to, from;
} span_plane;
int span_planes(const array_span *to, const array_span *from, span_plane *planes);

#endif
