/* Making sparse matrices, and taking them apart. Between forms, an entry's place is its key:
 * row * columns + column. */
#include "array/sparse.h"
#include "array/gather.h"
#include "array/linalg.h"
#include "array/run.h"
#include "array/sort.h"
#include "array/unique.h"

#include <stdlib.h>

foil_sparse *foil_sparse_retain(foil_sparse *matrix) {
    if (matrix)
        atomic_fetch_add(&matrix->references, 1);
    return matrix;
}

void foil_sparse_release(foil_sparse *matrix) {
    if (matrix && atomic_fetch_sub(&matrix->references, 1) == 1) {
        foil_array_release(matrix->offsets);
        foil_array_release(matrix->columns);
        foil_array_release(matrix->values);
        free(matrix);
    }
}

foil_shape foil_sparse_shape(const foil_sparse *matrix) {
    return matrix ? foil_shape_of(2, matrix->shape.size) : FOIL_SHAPE();
}

const foil_array *foil_sparse_offsets(const foil_sparse *matrix) {
    return matrix ? matrix->offsets : NULL;
}

const foil_array *foil_sparse_columns(const foil_sparse *matrix) {
    return matrix ? matrix->columns : NULL;
}

foil_array *foil_sparse_values(const foil_sparse *matrix) {
    return matrix ? matrix->values : NULL;
}

foil_status take_sparse(array_call *call, const char *what, const foil_sparse *matrix,
                        sparse_spans *spans) {
    DEMAND(call, matrix, "`%s` is NULL", what);
    spans->shape = matrix->shape;
    TRY(call_input(call, what, matrix->offsets, &spans->offsets));
    TRY(call_input(call, what, matrix->columns, &spans->columns));
    TRY(call_input(call, what, matrix->values, &spans->values));
    DEMAND(call, shape_equal(&spans->values.shape, &spans->columns.shape),
           "the values of `%s` were resized", what);
    return FOIL_OK;
}

static foil_status check_size(array_call *call, const char *what, int64_t size) {
    if (size > INT32_MAX)
        return call_fail(call, FOIL_ERROR_UNSUPPORTED,
                         "`%s` needs a sparse matrix with 2^31 rows, columns or entries", what);
    return FOIL_OK;
}

static foil_status take_shape(array_call *call, const char *what, foil_shape given,
                              array_shape *shape) {
    TRY(call_shape(call, what, given, shape));
    DEMAND(call, shape->rank == 2, "`%s` has rank %d, and a matrix has 2", what, shape->rank);
    return check_size(call, what, larger(shape->size[0], shape->size[1]));
}

static foil_status keep_copy(array_call *call, const array_span *span, array_type type,
                             foil_array **copy) {
    TRY(array_allocate(call, type, &span->shape, FOIL_STORAGE_DEFAULT, NULL, copy));
    return run_move(call, &(*copy)->span, span);
}

static foil_status assemble(array_call *call, const sparse_spans *parts, foil_sparse **matrix) {
    foil_sparse *made = malloc(sizeof *made);
    if (!made)
        return core_out_of_memory();
    *made = (foil_sparse){.references = 1, .shape = parts->shape};
    foil_status status = keep_copy(call, &parts->offsets, TYPE(I32), &made->offsets);
    if (status == FOIL_OK)
        status = keep_copy(call, &parts->columns, TYPE(I32), &made->columns);
    if (status == FOIL_OK)
        status = keep_copy(call, &parts->values, parts->values.type, &made->values);
    if (status == FOIL_OK)
        *matrix = made;
    else
        foil_sparse_release(made);
    return status;
}

static foil_status check_offsets(array_call *call, array_span offsets, int64_t entries) {
    const walk_recipe is_bad = {.term = "(n == 0 ? x != 0 : x < offsets.load(n - 1)) ||"
                                        "(n == offsets.size(0) - 1 ? x != entries : x > entries)"};
    int64_t bad;
    TRY(make_dense(call, &offsets, TYPE(I64)));
    TRY(run_findfirst(
        call, is_bad, &offsets.shape,
        OPERANDS(operand_array("x", &offsets), operand_view("offsets", &offsets, false),
                 operand_index("n", &offsets.shape, 1, 1), operand_long("entries", entries)),
        &bad));
    DEMAND(call, bad < 0,
           "`offsets` must rise from 0 to the %" PRId64 " entries, and element %" PRId64
           " does not",
           entries, bad);
    return FOIL_OK;
}

foil_status foil_sparse_from_csr(foil_shape shape, const foil_array *offsets,
                                 const foil_array *columns, const foil_array *values,
                                 foil_sparse **matrix) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, matrix);
    sparse_spans parts;
    TRY(take_shape(call, "shape", shape, &parts.shape));
    TRY(take_integers(call, "offsets", offsets, false, &parts.offsets));
    TRY(take_integers(call, "columns", columns, false, &parts.columns));
    TRY(take_numbers(call, "values", values, &parts.values));
    const int64_t entries = span_count(&parts.values);
    TRY(check_size(call, "values", entries));
    TRY(call_has_shape(call, "offsets", &parts.offsets, VECTOR_SHAPE(parts.shape.size[0] + 1)));
    TRY(call_has_shape(call, "values", &parts.values, VECTOR_SHAPE(entries)));
    TRY(call_has_shape(call, "columns", &parts.columns, VECTOR_SHAPE(entries)));
    TRY(check_offsets(call, parts.offsets, entries));
    TRY(check_indices(call, "columns", &parts.columns, parts.shape.size[1], NULL));
    return assemble(call, &parts, matrix);
}

/* `keys` rise. */
static foil_status from_keys(array_call *call, const array_shape *shape, const array_span *keys,
                             const array_span *values, foil_sparse **matrix) {
    sparse_spans parts = {.shape = *shape, .values = *values};
    array_span row_starts;
    TRY(call_temporary(call, TYPE(I64), VECTOR_SHAPE(shape->size[0] + 1), &row_starts));
    TRY(run_map(call, (walk_recipe){.kernel = "foil_count_up", .term = "in0"}, &row_starts,
                OPERANDS(operand_index(NULL, &row_starts.shape, 1, shape->size[1]))));
    TRY(call_temporary(call, TYPE(I64), &row_starts.shape, &parts.offsets));
    TRY(run_search(call, &parts.offsets, keys, &row_starts, false));
    TRY(call_temporary(call, TYPE(I32), &keys->shape, &parts.columns));
    TRY(run_map(call, (walk_recipe){.kernel = "foil_key_columns", .term = "key % columns"},
                &parts.columns,
                OPERANDS(operand_array("key", keys), operand_long("columns", shape->size[1]))));
    return assemble(call, &parts, matrix);
}

/* The three have one shape, and the indices are valid. */
static foil_status from_entries(array_call *call, const array_shape *shape, const array_span *rows,
                                const array_span *columns, array_span values,
                                foil_sparse **matrix) {
    array_span keys, distinct, sums;
    TRY(call_temporary(call, TYPE(I64), &values.shape, &keys));
    TRY(run_map(call, (walk_recipe){.kernel = "foil_entry_keys", .term = "row * width + column"},
                &keys,
                OPERANDS(operand_widened("row", rows, TYPE(I64)),
                         operand_widened("column", columns, TYPE(I64)),
                         operand_long("width", shape->size[1]))));
    TRY(join_leading(call, &keys, keys.shape.rank));
    TRY(join_leading(call, &values, values.shape.rank));
    TRY(run_reduce_by_key(call, FOIL_OP_SUM, &keys, &values, values.type, &distinct, &sums));
    return from_keys(call, shape, &distinct, &sums, matrix);
}

foil_status foil_sparse_from_coo(foil_shape shape, const foil_array *rows,
                                 const foil_array *columns, const foil_array *values,
                                 foil_sparse **matrix) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, matrix);
    array_shape sizes;
    array_span row_span, column_span, value_span;
    TRY(take_shape(call, "shape", shape, &sizes));
    TRY(take_integers(call, "rows", rows, false, &row_span));
    TRY(take_integers(call, "columns", columns, false, &column_span));
    TRY(take_numbers(call, "values", values, &value_span));
    TRY(check_size(call, "values", span_count(&value_span)));
    TRY(call_has_shape(call, "rows", &row_span, &value_span.shape));
    TRY(call_has_shape(call, "columns", &column_span, &value_span.shape));
    TRY(check_indices(call, "rows", &row_span, sizes.size[0], NULL));
    TRY(check_indices(call, "columns", &column_span, sizes.size[1], NULL));
    return from_entries(call, &sizes, &row_span, &column_span, value_span, matrix);
}

foil_status foil_sparse_from_dense(const foil_array *dense, foil_sparse **matrix) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, matrix);
    array_span source, keys, values;
    array_shape shape;
    TRY(take_numbers(call, "dense", dense, &source));
    TRY(take_shape(call, "dense", foil_array_shape(dense), &shape));
    TRY(join_leading(call, &source, 2));
    TRY(run_findall(call, (walk_recipe){.term = "in0"}, &source.shape,
                    OPERANDS(operand_array(NULL, &source)), &keys));
    TRY(check_size(call, "dense", span_count(&keys)));
    TRY(call_temporary(call, source.type, &keys.shape, &values));
    TRY(run_gather(call, &values, &source, 0, &keys));
    return from_keys(call, &shape, &keys, &values, matrix);
}

/* An entry's row is the number of rows that end at or before it. */
static foil_status store_rows(array_call *call, const sparse_spans *matrix, const array_span *out) {
    array_span ends = matrix->offsets, numbers;
    span_slice(&ends, 0, 1, matrix->shape.size[0], 1);
    TRY(call_temporary(call, TYPE(I32), &out->shape, &numbers));
    TRY(run_map(call, (walk_recipe){.kernel = "foil_count_up", .term = "in0"}, &numbers,
                OPERANDS(operand_index(NULL, &numbers.shape, 1, 1))));
    return run_search(call, out, &ends, &numbers, true);
}

foil_status foil_sparse_rows(foil_array *out, const foil_sparse *matrix) {
    ARRAY_CALL(call);
    array_span target;
    sparse_spans taken;
    TRY(result_take(call, "out", out, &target));
    TRY(take_sparse(call, "matrix", matrix, &taken));
    TRY(result_settle(call, &target, TYPE(I32), &taken.columns.shape));
    TRY(call_has_shape(call, "out", &target, &taken.columns.shape));
    TRY(call_holds_positions(call, "out", &target, taken.shape.size[0] - 1));
    return result_finish(call, store_rows(call, &taken, &target));
}

foil_status foil_sparse_transpose(const foil_sparse *matrix, foil_sparse **transposed) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, transposed);
    sparse_spans taken;
    array_span new_columns;
    TRY(take_sparse(call, "matrix", matrix, &taken));
    TRY(call_temporary(call, TYPE(I64), &taken.columns.shape, &new_columns));
    TRY(store_rows(call, &taken, &new_columns));
    const array_span *new_rows = &taken.columns;
    const array_shape shape = {2, {taken.shape.size[1], taken.shape.size[0]}};
    return from_entries(call, &shape, new_rows, &new_columns, taken.values, transposed);
}

foil_status foil_sparse_to_dense(foil_array *out, const foil_sparse *matrix) {
    ARRAY_CALL(call);
    array_span target, sums;
    sparse_spans taken;
    TRY(result_take(call, "out", out, &target));
    TRY(take_sparse(call, "matrix", matrix, &taken));
    TRY(result_settle(call, &target, taken.values.type, &taken.shape));
    TRY(call_has_shape(call, "out", &target, &taken.shape));
    TRY(call_converts(call, "matrix", taken.values.type, target.type));
    array_type type = type_widened(taken.values.type);
    const array_scalar zero = scalar_from_bits(type, 0);
    TRY(span_overlaps(&target, &taken.values) ? call_temporary(call, type, &target.shape, &sums)
                                              : dense_target(call, &target, type, &sums));
    TRY(run_fill(call, &sums, &zero));
    static const walk_recipe recipe = {
        .kernel = "foil_spread_rows",
        .library = "operators.metal",
        .term = "for (int k = offsets.load(row); k < offsets.load(row + 1); k++) {"
                "device auto &sum = sums(row, columns.load(k));"
                "sum = foil::arrays::combine(FOIL_FOLD_SUM, sums.load(row, columns.load(k)),"
                "foil::convert<decltype(zero)>(values.load(k))); }"};
    const array_shape *rows = VECTOR_SHAPE(taken.shape.size[0]);
    TRY(run_loop(call, &recipe, rows, 8,
                 OPERANDS(operand_view("sums", &sums, true),
                          operand_view("offsets", &taken.offsets, false),
                          operand_view("columns", &taken.columns, false),
                          operand_view("values", &taken.values, false),
                          operand_index("row", rows, 1, 1), operand_scalar("zero", zero))));
    return result_finish(call, run_move(call, &target, &sums));
}
