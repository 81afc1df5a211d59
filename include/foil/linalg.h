/* Linear algebra. Operands have any number types and any strides, so transpose them with
 * foil_array_permute. Products are formed in int64, float32 or complex64: the first that covers
 * every operand and the output. */
#ifndef FOIL_LINALG_H
#define FOIL_LINALG_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

/* The sum of conj(x) * y over two arrays of one shape. `out` has one element. */
foil_status foil_dot(foil_array *out, const foil_array *x, const foil_array *y);

/* The p-norm along the axes, shaped as a reduction is. `p` is positive, and may be INFINITY. */
foil_status foil_norm(foil_array *out, const foil_array *array, double p, foil_indices axes);

/* y = alpha * x + beta * y. Here and below, a `beta` of 0 means that the output is not read. */
foil_status foil_axpby(foil_array *y, foil_value alpha, const foil_array *x, foil_value beta);

/* out = a * b, where `a` is a matrix, and `b` and `out` are both matrices or both vectors. */
foil_status foil_matmul(foil_array *out, const foil_array *a, const foil_array *b);

/* out = alpha * a * b + beta * out, for the same shapes. */
foil_status foil_matmul_add(foil_array *out, foil_value alpha, const foil_array *a,
                            const foil_array *b, foil_value beta);

FOIL_END_DECLS

#endif
