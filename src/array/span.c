#include "array/span.h"
#include "core/extension.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t shape_count(const array_shape *shape) {
    uint64_t count = 1; /* may wrap on the way to a size of 0 */
    for (int axis = 0; axis < shape->rank; axis++)
        count *= (uint64_t)shape->size[axis];
    return (int64_t)count;
}

bool shape_equal(const array_shape *a, const array_shape *b) {
    return a->rank == b->rank && memcmp(a->size, b->size, a->rank * sizeof(int64_t)) == 0;
}

array_shape shape_subset(const array_shape *shape, axis_set axes) {
    array_shape subset = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (has_axis(axes, axis))
            subset.size[subset.rank++] = shape->size[axis];
    return subset;
}

bool shape_broadcast(array_shape *shape, const array_shape *other) {
    array_shape wide = shape->rank > other->rank ? *shape : *other;
    const array_shape *narrow = shape->rank > other->rank ? other : shape;
    for (int axis = 0; axis < narrow->rank; axis++) {
        int64_t *size = &wide.size[axis + wide.rank - narrow->rank];
        if (*size == 1)
            *size = narrow->size[axis];
        else if (narrow->size[axis] != 1 && narrow->size[axis] != *size)
            return false;
    }
    *shape = wide;
    return true;
}

shape_text shape_describe(const array_shape *shape) {
    shape_text result = {"("};
    size_t length = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        length += (size_t)snprintf(result.text + length, sizeof result.text - length, "%s%" PRId64,
                                   axis ? ", " : "", shape->size[axis]);
    }
    result.text[length] = ')';
    return result;
}

array_span span_dense(foil_buffer *buffer, array_type type, const array_shape *shape) {
    array_span span = {.buffer = buffer, .type = type, .shape = *shape};
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        span.stride[axis] = stride;
        stride *= larger(shape->size[axis], 1);
    }
    span.maxsize = type_is_union(type) ? shape_count(shape) * type->size : 0;
    return span;
}

bool span_is_dense(const array_span *span) {
    int64_t stride = 1;
    for (int axis = span->shape.rank - 1; axis >= 0; axis--) {
        if (span->shape.size[axis] != 1 && span->stride[axis] != stride)
            return span_count(span) == 0;
        stride *= span->shape.size[axis];
    }
    return true;
}

bool span_is_aligned(const array_span *span) {
    return (core_host_address(span->buffer) | span->offset) % span->type->alignment == 0;
}

void span_reach(const array_span *span, int64_t *lowest, int64_t *highest) {
    *lowest = *highest = 0;
    for (int axis = 0; axis < span->shape.rank; axis++) {
        const int64_t distance = (span->shape.size[axis] - 1) * span->stride[axis];
        *(distance < 0 ? lowest : highest) += distance;
    }
}

/* The bytes of the payloads, then of the selectors. Either range may be empty. */
static void byte_ranges(const array_span *span, int64_t ranges[2][2]) {
    int64_t lowest, highest;
    span_reach(span, &lowest, &highest);
    const int64_t base = core_host_address(span->buffer), selector = type_is_union(span->type);
    ranges[0][0] = base + span->offset + (lowest * span->type->size);
    ranges[0][1] = base + span->offset + ((highest + 1) * span->type->size);
    ranges[1][0] = base + span->maxsize + (lowest * selector);
    ranges[1][1] = base + span->maxsize + ((highest + 1) * selector);
}

bool span_overlaps(const array_span *a, const array_span *b) {
    /* A buffer may wrap memory that another shared one has too. */
    const bool are_shared = core_host_address(a->buffer) && core_host_address(b->buffer);
    if ((a->buffer != b->buffer && !are_shared) || !span_count(a) || !span_count(b))
        return false;
    int64_t of_a[2][2], of_b[2][2];
    byte_ranges(a, of_a);
    byte_ranges(b, of_b);
    for (int pair = 0; pair < 4; pair++) {
        const int64_t *x = of_a[pair / 2], *y = of_b[pair % 2];
        if (larger(x[0], y[0]) < smaller(x[1], y[1]))
            return true;
    }
    return false;
}

bool span_same_places(const array_span *a, const array_span *b) {
    if (a->buffer != b->buffer || a->offset != b->offset || a->maxsize != b->maxsize ||
        a->type->size != b->type->size || !shape_equal(&a->shape, &b->shape)) {
        return false;
    }
    for (int axis = 0; axis < a->shape.rank; axis++)
        if (a->shape.size[axis] > 1 && a->stride[axis] != b->stride[axis])
            return false;
    return true;
}

bool span_is_distinct(const array_span *span) {
    /* Each axis must step over all that the axes with shorter strides reach. */
    for (int axis = 0; axis < span->shape.rank; axis++) {
        int64_t reach = 0;
        for (int other = 0; other < span->shape.rank; other++)
            if (other != axis && llabs(span->stride[other]) <= llabs(span->stride[axis]))
                reach += (span->shape.size[other] - 1) * llabs(span->stride[other]);
        if (span->shape.size[axis] > 1 && llabs(span->stride[axis]) <= reach)
            return span_count(span) == 0;
    }
    return true;
}

void span_advance(array_span *span, int64_t elements) {
    span->offset += elements * span->type->size;
    span->maxsize += type_is_union(span->type) ? elements : 0;
}

void span_slice(array_span *span, int axis, int64_t start, int64_t count, int64_t step) {
    span->shape.size[axis] = count;
    if (span_count(span) > 0)
        span_advance(span, start * span->stride[axis]);
    span->stride[axis] *= count > 1 ? step : 1;
}

void span_select(array_span *span, int axis, int64_t index) {
    span_slice(span, axis, index, 1, 1);
    span->shape.rank--;
    for (; axis < span->shape.rank; axis++) {
        span->shape.size[axis] = span->shape.size[axis + 1];
        span->stride[axis] = span->stride[axis + 1];
    }
}

void span_insert_axis(array_span *span, int axis, int64_t size, int64_t stride) {
    for (int later = span->shape.rank++; later > axis; later--) {
        span->shape.size[later] = span->shape.size[later - 1];
        span->stride[later] = span->stride[later - 1];
    }
    span->shape.size[axis] = size;
    span->stride[axis] = stride;
}

void span_permute(array_span *span, const int *order) {
    const array_span before = *span;
    for (int axis = 0; axis < before.shape.rank; axis++) {
        span->shape.size[axis] = before.shape.size[order[axis]];
        span->stride[axis] = before.stride[order[axis]];
    }
}

void span_move_last(array_span *span, axis_set axes) {
    int order[SPAN_MAX_RANK] = {0}, count = 0;
    for (int moved = 0; moved < 2; moved++) {
        for (int axis = 0; axis < span->shape.rank; axis++)
            if (has_axis(axes, axis) == moved)
                order[count++] = axis;
    }
    span_permute(span, order);
}

bool span_broadcast(array_span *span, const array_shape *shape) {
    array_shape joint = span->shape;
    if (!shape_broadcast(&joint, shape) || !shape_equal(&joint, shape))
        return false;
    const int added = shape->rank - span->shape.rank;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        const bool stretched = axis < added || span->shape.size[axis - added] != shape->size[axis];
        span->stride[axis] = stretched ? 0 : span->stride[axis - added];
    }
    span->shape = *shape;
    return true;
}

bool span_reshape(array_span *span, const array_shape *shape) {
    if (shape_count(shape) != span_count(span))
        return false;
    array_span result = span_dense(NULL, span->type, shape);
    /* New axes are cut, last first, from a run of evenly spaced elements that old axes extend. */
    int64_t run = 1, stride = 1;
    int old = span->shape.rank - 1;
    for (int axis = shape->rank - 1; axis >= 0 && span_count(span) > 0; axis--) {
        for (; run % shape->size[axis] != 0; old--) {
            if (run == 1)
                stride = span->stride[old];
            else if (span->shape.size[old] != 1 && span->stride[old] != stride * run)
                return false;
            run *= span->shape.size[old];
        }
        result.stride[axis] = stride;
        stride *= shape->size[axis];
        run /= shape->size[axis];
    }
    span->shape = *shape;
    memcpy(span->stride, result.stride, sizeof span->stride);
    return true;
}

array_span span_field(const array_span *span, array_type type, int64_t offset, int64_t count) {
    array_span field = *span;
    field.type = type;
    field.offset += offset;
    field.maxsize = 0;
    for (int axis = 0; axis < field.shape.rank; axis++)
        field.stride[axis] *= span->type->size / type->size;
    span_insert_axis(&field, field.shape.rank, count, 1);
    return field;
}

array_span span_selectors(const array_span *span) {
    array_span selectors = *span;
    selectors.type = TYPE(U8);
    selectors.offset = span->maxsize;
    selectors.maxsize = 0;
    return selectors;
}

int span_planes(const array_span *to, const array_span *from, span_plane *planes) {
    int count = 0;
    const int64_t size = to->type->size;
    if (size > 0) {
        const int64_t bits = size | to->offset | from->offset | core_host_address(to->buffer) |
                             core_host_address(from->buffer) | 8;
        array_type word = type_unsigned(bits & -bits);
        planes[count++] = (span_plane){span_field(to, word, 0, size / word->size),
                                       span_field(from, word, 0, size / word->size)};
    }
    if (type_is_union(to->type)) {
        const span_plane selectors = {span_selectors(to), span_selectors(from)};
        count += span_planes(&selectors.to, &selectors.from, planes + count);
    }
    return count;
}
