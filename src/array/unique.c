/* Distinct values, and reductions by them.
 *
 * Real numbers become unsigned keys that count from the least of them. Where those span few values
 * they are tallied, and otherwise radix sorted. Any other type takes the merge sort. In sorted
 * elements, each that differs from the one before starts a run, whose length is its count. */
#include "array/unique.h"
#include "array/gather.h"
#include "array/operator.h"
#include "array/run.h"
#include "array/sort.h"
#include "array/tally.h"

#include <foil/grouping.h>

/* A tally is the faster where it has this many keys for each entry of its table. */
enum { KEYS_FOR_EACH_ENTRY = 4 };

typedef struct {
    array_type type;
    int64_t length, count; /* of the elements, and of the distinct ones */
    array_span sorted;     /* elements or keys; it has no buffer after a tally */
    array_span starts;     /* of the runs; after a tally, the keys themselves */
    array_span tallies;
    bool has_keys;
    uint64_t least;
} distinct_set;

static foil_status list_starts(array_call *call, const char *term, operand_list inputs,
                               const array_shape *shape, distinct_set *set) {
    hit_list hits;
    TRY(hits_count(call, (walk_recipe){.library = "order.metal", .term = term}, shape, inputs,
                   &hits));
    set->count = hits.count;
    TRY(call_temporary(call, set->has_keys ? TYPE(U32) : TYPE(I64), VECTOR_SHAPE(hits.count),
                       &set->starts));
    return hits_store(call, &hits, &set->starts);
}

static foil_status find_runs(array_call *call, distinct_set *set) {
    const array_shape *shape = &set->sorted.shape;
    return list_starts(
        call, "n == 0 || foil::arrays::goes_before(sorted.load(n - 1), sorted.load(n), false)",
        OPERANDS(operand_view("sorted", &set->sorted, false), operand_position("n", shape, 1)),
        shape, set);
}

static foil_status find_by_keys(array_call *call, const array_span *elements, distinct_set *set) {
    static const char *const key = "foil::arrays::order_key(in0, false)";
    const array_operand input = operand_array(NULL, elements);
    array_type whole = type_is_inexact(set->type) ? TYPE(U32) : TYPE(U64);
    uint64_t greatest = 0;
    TRY(run_extreme_to_host(call, FOIL_FOLD_MIN, key, input, whole, &set->least));
    TRY(run_extreme_to_host(call, FOIL_FOLD_MAX, key, input, whole, &greatest));
    const uint64_t range = greatest - set->least;
    array_span keys;
    TRY(call_temporary(call, range > UINT32_MAX ? TYPE(U64) : TYPE(U32), &elements->shape, &keys));
    const walk_recipe encode = {.kernel = "foil_make_keys",
                                .library = "order.metal",
                                .term = "foil::arrays::order_key(in0, false) - ulong(least)"};
    TRY(run_map(call, encode, &keys, OPERANDS(input, operand_long("least", (int64_t)set->least))));
    if (range >= (uint64_t)set->length / KEYS_FOR_EACH_ENTRY) {
        TRY(run_radix_sort(call, &keys, bit_length(range)));
        set->sorted = keys;
        return find_runs(call, set);
    }
    TRY(call_temporary(call, TYPE(U32), VECTOR_SHAPE((int64_t)range + 1), &set->tallies));
    TRY(run_tally(call, &(tally_job){.indices = keys, .replaces = true}, &set->tallies));
    return list_starts(call, "in0", OPERANDS(operand_array(NULL, &set->tallies)),
                       &set->tallies.shape, set);
}

static foil_status find_distinct(array_call *call, const array_span *vector, distinct_set *set) {
    *set = (distinct_set){.type = vector->type, .length = span_count(vector)};
    set->has_keys = type_is_real(set->type) && set->length <= UINT32_MAX;
    if (set->length == 0)
        return FOIL_OK;
    if (set->has_keys)
        return find_by_keys(call, vector, set);
    TRY(run_sort(call, vector, 1, false, &set->sorted, NULL));
    return find_runs(call, set);
}

static foil_status store_values(array_call *call, const distinct_set *set, const array_span *out) {
    if (set->count == 0)
        return FOIL_OK;
    if (!set->has_keys)
        return run_gather(call, out, &set->sorted, 0, &set->starts);
    const walk_recipe decode = {
        .kernel = "foil_undo_keys",
        .library = "grouping.metal",
        .term = set->sorted.buffer
                    ? "foil::arrays::from_order_key(ulong(least) + keys.load(start), result())"
                    : "foil::arrays::from_order_key(ulong(least) + start, result())"};
    operand_list inputs =
        OPERANDS(operand_array("start", &set->starts), operand_long("least", (int64_t)set->least),
                 operand_view("keys", &set->sorted, false));
    inputs.count -= !set->sorted.buffer;
    return run_map(call, decode, out, inputs);
}

static foil_status store_counts(array_call *call, const distinct_set *set, const array_span *out) {
    walk_recipe recipe = {.kernel = "foil_count_runs", .term = "tallies.load(key)"};
    if (set->count == 0)
        return FOIL_OK;
    if (set->tallies.buffer) {
        return run_map(call, recipe, out,
                       OPERANDS(operand_view("tallies", &set->tallies, false),
                                operand_array("key", &set->starts)));
    }
    recipe.term = "(n + 1 < starts.size(0) ? long(starts.load(n + 1)) : length) - starts.load(n)";
    return run_map(call, recipe, out,
                   OPERANDS(operand_view("starts", &set->starts, false),
                            operand_position("n", &out->shape, 1),
                            operand_long("length", set->length)));
}

static foil_status take_keys(array_call *call, const char *what, const foil_array *array,
                             array_span *span) {
    TRY(call_input(call, what, array, span));
    DEMAND(call, type_as_number(span->type), "`%s` is %s, which has no order", what,
           span->type->name);
    return FOIL_OK;
}

foil_status foil_unique(const foil_array *array, foil_array **values, foil_array **counts) {
    ARRAY_CALL(call);
    if (counts)
        *counts = NULL;
    CLEAR_RESULT(call, values);
    array_span source, target;
    distinct_set set;
    TRY(take_keys(call, "array", array, &source));
    TRY(join_leading(call, &source, source.shape.rank));
    TRY(find_distinct(call, &source, &set));
    TRY(result_make(call, values, source.type, VECTOR_SHAPE(set.count), &target));
    TRY(store_values(call, &set, &target));
    if (counts) {
        TRY(result_make(call, counts, TYPE(I64), VECTOR_SHAPE(set.count), &target));
        TRY(store_counts(call, &set, &target));
    }
    return result_finish(call, FOIL_OK);
}

foil_status run_reduce_by_key(array_call *call, foil_op op, const array_span *keys,
                              const array_span *values, array_type type, array_span *distinct,
                              array_span *totals) {
    distinct_set set;
    TRY(find_distinct(call, keys, &set));
    array_shape shape = values->shape;
    shape.size[0] = set.count;
    TRY(call_temporary(call, keys->type, VECTOR_SHAPE(set.count), distinct));
    TRY(call_temporary(call, type, &shape, totals));
    TRY(check_tally(call, op, "values", values->type, totals));
    TRY(store_values(call, &set, distinct));
    tally_job job = {.op = op, .values = *values, .replaces = true};
    TRY(call_temporary(call, TYPE(I64), &keys->shape, &job.indices));
    TRY(run_search(call, &job.indices, distinct, keys, false));
    return run_tally(call, &job, totals);
}

foil_status foil_reduce_by_key(foil_op op, const foil_array *keys, const foil_array *values,
                               foil_array **distinct, foil_array **totals) {
    ARRAY_CALL(call);
    if (totals)
        *totals = NULL;
    CLEAR_RESULT(call, distinct);
    DEMAND_GIVEN(call, totals);
    array_span key_span, value_span, found_keys, found_totals, target;
    TRY(check_operator(call, op));
    TRY(take_keys(call, "keys", keys, &key_span));
    TRY(call_input(call, "values", values, &value_span));
    const int rank = key_span.shape.rank;
    const array_shape leading = shape_subset(&value_span.shape, all_axes(rank));
    TRY(call_has_shape(call, "keys", &key_span, &leading));
    array_type type = operator_result(op, value_span.type);
    DEMAND(call, type, "`values` is %s, and not numbers", value_span.type->name);
    TRY(join_leading(call, &key_span, rank));
    TRY(join_leading(call, &value_span, rank));
    TRY(run_reduce_by_key(call, op, &key_span, &value_span, type, &found_keys, &found_totals));
    TRY(result_make(call, distinct, found_keys.type, &found_keys.shape, &target));
    TRY(run_move(call, &target, &found_keys));
    TRY(result_make(call, totals, type, &found_totals.shape, &target));
    return result_finish(call, run_move(call, &target, &found_totals));
}
