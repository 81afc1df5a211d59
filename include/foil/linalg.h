/* Linear algebra. Operands have any number types and any strides, so transpose them with
 * foil_array_permute. Products are formed in int64, float32 or complex64: the first that covers
 * every operand and the output. */
#ifndef FOIL_LINALG_H
#define FOIL_LINALG_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

/* The sum of conj(x) * y over two arrays of one shape. `out` has one element. This and the norm
 * take unions too, and skip their empty members. */
foil_status foil_dot(foil_array *out, const foil_array *x, const foil_array *y);

/* The p-norm along the axes, shaped as a reduction is. `p` is positive, and may be INFINITY. */
foil_status foil_norm(foil_array *out, const foil_array *array, double p, foil_indices axes);

/* y = alpha * x + beta * y. Here and below, a `beta` of 0 means that the output is not read. */
foil_status foil_axpby(foil_array *y, foil_value alpha, const foil_array *x, foil_value beta);

/* out = a * b, by NumPy's rules. The last two axes are the matrices, and any others broadcast. A
 * vector is a row as `a` and a column as `b`, and the output lacks that axis. */
foil_status foil_matmul(foil_array *out, const foil_array *a, const foil_array *b);

/* out = alpha * a * b + beta * out, for the same shapes. */
foil_status foil_matmul_add(foil_array *out, foil_value alpha, const foil_array *a,
                            const foil_array *b, foil_value beta);

/* The part of a square matrix that counts. A unit triangle's diagonal is taken to be ones. */
typedef enum foil_triangle {
    FOIL_LOWER = 0,
    FOIL_UPPER = 1,
    FOIL_UNIT_LOWER = 2,
    FOIL_UNIT_UPPER = 3
} foil_triangle;

/* Solves a * out = b in float32 or complex64, with shapes as in that product. A zero on the
 * diagonal gives infinities or NaN. */
foil_status foil_solve_triangular(foil_array *out, const foil_array *a, const foil_array *b,
                                  foil_triangle triangle);

FOIL_END_DECLS

#endif
