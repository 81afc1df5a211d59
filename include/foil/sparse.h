/* Sparse matrices of numbers, in compressed sparse row (CSR) form.
 *
 * A matrix has its own copy of what it was made from, and never belongs to a pool. Making one
 * waits, to check the indices, so that products need not. It has fewer than 2^31 rows, columns and
 * entries. */
#ifndef FOIL_SPARSE_H
#define FOIL_SPARSE_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

typedef struct foil_sparse foil_sparse;

/* Row n has the entries from offsets[n] up to offsets[n + 1]. Its columns may be in any order, and
 * entries for one place add up. Here and below, indices have any integer type. */
foil_status foil_sparse_from_csr(foil_shape shape, const foil_array *offsets,
                                 const foil_array *columns, const foil_array *values,
                                 foil_sparse **matrix);

/* From three arrays of one shape, in any order. Entries for one place become one, their sum. */
foil_status foil_sparse_from_coo(foil_shape shape, const foil_array *rows,
                                 const foil_array *columns, const foil_array *values,
                                 foil_sparse **matrix);

/* Keeps the elements that are not zero. */
foil_status foil_sparse_from_dense(const foil_array *dense, foil_sparse **matrix);

foil_status foil_sparse_transpose(const foil_sparse *matrix, foil_sparse **transposed);

foil_sparse *foil_sparse_retain(foil_sparse *matrix);
void foil_sparse_release(foil_sparse *matrix);

foil_shape foil_sparse_shape(const foil_sparse *matrix);

/* Borrowed vectors. The first two are int32. The values may be written, but not resized. */
const foil_array *foil_sparse_offsets(const foil_sparse *matrix);
const foil_array *foil_sparse_columns(const foil_sparse *matrix);
foil_array *foil_sparse_values(const foil_sparse *matrix);

/* The row of each entry, which with the columns and the values is the coordinate form. */
foil_status foil_sparse_rows(foil_array *out, const foil_sparse *matrix);

foil_status foil_sparse_to_dense(foil_array *out, const foil_sparse *matrix);

/* As foil_matmul and foil_matmul_add, where `b` and `out` are both matrices or both vectors. */
foil_status foil_sparse_matmul(foil_array *out, const foil_sparse *a, const foil_array *b);
foil_status foil_sparse_matmul_add(foil_array *out, foil_value alpha, const foil_sparse *a,
                                   const foil_array *b, foil_value beta);

FOIL_END_DECLS

#endif
