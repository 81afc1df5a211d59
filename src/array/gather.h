/* Indexing one axis of an array by an array of positions. */
#ifndef FOIL_ARRAY_GATHER_H
#define FOIL_ARRAY_GATHER_H

#include "array/operand.h"

/* The shape with one axis replaced by those of `inserted`. */
array_shape spliced(const array_shape *shape, int axis, const array_shape *inserted);

/* The operands that find an element of `indexed`: it is `memory(base + position * stride)`. */
typedef struct {
    array_operand memory, base, position, stride;
} indexing;
indexing index_into(const array_span *indexed, int axis, const array_span *positions,
                    bool is_written);

/* Takes an array of integers, or if `may_be_empty`, of unions of them. */
foil_status take_integers(array_call *call, const char *what, const foil_array *array,
                          bool may_be_empty, array_span *span);

/* Waits, and refuses an index that is not below `length`. `needed` may be NULL, or receives the
 * least length that would do. */
foil_status check_indices(array_call *call, const char *what, const array_span *indices,
                          int64_t length, int64_t *needed);

/* Joins the first `count` axes into one, in a copy if the strides need that. */
foil_status join_leading(array_call *call, array_span *span, int count);

/* out[i, j..., k] = from[i, positions[j...], k], for int64 positions that are valid. */
foil_status run_gather(array_call *call, const array_span *out, const array_span *from, int axis,
                       const array_span *positions);

#endif
