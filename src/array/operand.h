/* Operands: what a generated kernel reads or writes. */
#ifndef FOIL_ARRAY_OPERAND_H
#define FOIL_ARRAY_OPERAND_H

#include "array/call.h"

typedef enum {
    OPERAND_ARRAY,  /* one element at each position */
    OPERAND_INDEX,  /* a `long`: the span's offset, plus the position times its strides */
    OPERAND_SCALAR, /* the same value everywhere */
    OPERAND_VIEW,   /* a whole array, as a foil::view */
    OPERAND_LOADED  /* a scalar that is in a buffer, as an array of rank 0 */
} operand_kind;

/* One element, in the host's form or on the device. */
typedef struct {
    array_type type;
    int selector;        /* of a union */
    int64_t size;        /* of the value, which for a union may be less than its slot */
    const void *outside; /* the value, if it is not in `inside` */
    uint64_t inside;
    foil_buffer *buffer; /* if set, a temporary that starts with the value, in place of those two */
} array_scalar;

typedef struct array_operand {
    operand_kind kind;
    const char *name; /* not terminated; may be NULL */
    int name_length;
    array_span span;
    array_scalar scalar;
    array_type seen_as;  /* the type that the text sees, if it is not the span's */
    bool is_written;     /* of an array or a view */
    bool is_per_tile;    /* along a folded axis, its stride counts tiles and not elements */
    bool is_specialised; /* an index whose stride across the lanes, if 0 or 1, is compiled in */
} array_operand;

typedef struct {
    array_operand *at;
    int64_t count;
} operand_list;

bool operands_have_union(operand_list operands);

#define OPERANDS(...)                                                                              \
    ((operand_list){(array_operand[]){__VA_ARGS__}, FOIL_COUNT(((array_operand[]){__VA_ARGS__}))})

#define NO_OPERANDS ((operand_list){0})

array_operand operand_array(const char *name, const array_span *span);
array_operand operand_view(const char *name, const array_span *span, bool is_written);

/* An array that the text sees as `type`. */
array_operand operand_widened(const char *name, const array_span *span, array_type type);

array_operand operand_scalar(const char *name, array_scalar scalar);
array_operand operand_long(const char *name, int64_t value);
array_operand operand_float(const char *name, double value);

/* Counts, in row-major order and in steps of `step`, through some axes of a shape. */
array_operand operand_index(const char *name, const array_shape *shape, axis_set axes,
                            int64_t step);

/* The same in steps of 1, with a kernel of its own where it counts along the lanes or not at all.
 * An access that it indexes then needs no gather. */
array_operand operand_position(const char *name, const array_shape *shape, axis_set axes);

/* The low bytes of `bits`, as a number of that type. */
array_scalar scalar_from_bits(array_type type, uint64_t bits);

/* Converts a scalar value or an array of rank 0, and refuses a value on the host that an integer
 * type cannot hold exactly. */
foil_status scalar_from_value(array_call *call, const char *what, foil_value value, array_type type,
                              array_scalar *scalar);

/* The type of a scalar value. */
foil_status value_type(array_call *call, const char *what, foil_value value, array_type *type);

/* Writes type_bytes bytes, with a union's selector last. */
void scalar_store(const array_scalar *scalar, void *element);

/* As MSL lays a value out: a union is padded, and one with no payload has a byte in its place. */
int64_t scalar_kernel_size(array_type type);
void scalar_store_for_kernel(const array_scalar *scalar, void *zeroed);

/* A number of any type, widened. Integers of 64 bits are exact in `magnitude` alone. */
typedef struct {
    double real, imaginary;
    bool is_integer, is_negative;
    uint64_t magnitude;
} host_number;
host_number number_load(array_type type, const void *element);

/* It waits for an array of rank 0. */
foil_status number_from_value(array_call *call, const char *what, foil_value value,
                              host_number *number);

#endif
