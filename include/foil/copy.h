/* Moving elements between arrays. An output comes first, and must have the result's shape.
 *
 * Numbers convert to the output's type as an MSL cast does, except that complex to real is an
 * error. A union takes any of its members' types, and any union whose members it has. */
#ifndef FOIL_COPY_H
#define FOIL_COPY_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

/* Between arrays of one shape, on any devices. Slice them to copy a region. */
foil_status foil_copy(foil_array *out, const foil_array *array);

/* Sets every element to a scalar, or to an array that broadcasts to the output's shape. */
foil_status foil_fill(foil_array *out, foil_value value);

/* Joins arrays along an axis. Parts that lack that axis are stacked along it. */
foil_status foil_concatenate(foil_array *out, foil_array *const *parts, int64_t part_count,
                             int axis);

/* Along each axis, repeats each element `inner` times and then the whole `outer` times. An empty
 * list means once; a list longer than the rank adds leading axes. */
foil_status foil_repeat(foil_array *out, const foil_array *array, foil_indices inner,
                        foil_indices outer);

foil_status foil_reverse(foil_array *out, const foil_array *array, foil_indices axes);

/* Moves elements `shifts.at[n]` places up axis n, wrapping around. Missing shifts are 0. */
foil_status foil_circshift(foil_array *out, const foil_array *array, foil_indices shifts);

/* Reverses the order of the axes. */
foil_status foil_transpose(foil_array *out, const foil_array *array);

/* As the axis of a gather or scatter: indices count through the whole array, row-major. */
#define FOIL_FLAT (-1)

/* The last axis, there too. Everywhere else it is the same as -1. */
#define FOIL_LAST_AXIS INT32_MIN

/* out[i, j..., k] = array[i, indices[j...], k], and the reverse. `indices` has any integer type.
 * `values` broadcasts, and of two for one position the later wins. Both wait to check indices. */
foil_status foil_gather(foil_array *out, const foil_array *array, int axis,
                        const foil_array *indices);
foil_status foil_scatter(foil_array *out, int axis, const foil_array *indices, foil_value values);

/* The same for the positions, in row-major order, where a bool array is true. The mask has the
 * shape of the array's leading axes, which become one. Gathering makes a new array. */
foil_status foil_gather_mask(const foil_array *array, const foil_array *mask,
                             foil_array **selected);
foil_status foil_scatter_mask(foil_array *out, const foil_array *mask, foil_value values);

FOIL_END_DECLS

#endif
