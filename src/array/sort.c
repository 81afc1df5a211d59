/* A merge sort. The sorted axes are moved last, so that each line is a dense run of elements. */
#include "array/sort.h"
#include "array/gather.h"
#include "array/run.h"

#include <foil/sort.h>

/* A thread's piece of a merge: long enough to pay for its binary search, in an array that can spare
 * the parallelism. */
enum { SHORTEST_PIECE = 8, LONGEST_PIECE = 256, FEWEST_PIECES = 4096 };

typedef struct {
    walk_recipe recipe;
    bool descending;
    axis_set axes;
    int64_t count, line_length;
    array_span keys, origins; /* vectors, with the lines end to end */
} sorting;

static foil_status take_order(array_call *call, const foil_sort_desc *desc, array_type type,
                              sorting *task) {
    static const foil_sort_desc upwards = {0};
    desc = desc ? desc : &upwards;
    CHECK_DESC(call, desc);
    const bool is_custom = desc->key || desc->less;
    DEMAND(call, is_custom || type_as_number(type), "%s has no order without `key` or `less`",
           type->name);
    task->recipe = (walk_recipe){.library = "merge.metal",
                                 .preamble = is_custom ? desc->preamble : NULL,
                                 .key = desc->key,
                                 .less = desc->less,
                                 .ordered = type,
                                 .is_from_user = is_custom};
    task->descending = desc->descending;
    return FOIL_OK;
}

/* A vector in a temporary, seen with the shape that `like` has once the sorted axes are last. */
static array_span as_lines(array_span vector, array_span like, axis_set axes) {
    span_move_last(&like, axes);
    span_reshape(&vector, &like.shape);
    return vector;
}

static foil_status merge_passes(array_call *call, sorting *task) {
    task->recipe.kernel = "foil_merge";
    task->recipe.term = "foil::arrays::merge_pass(in0, in1, in2, in3, in4, in5, in6, in7, in8,"
                        "foil_order{in9 != 0});";
    array_span keys, origins;
    TRY(call_temporary(call, task->keys.type, &task->keys.shape, &keys));
    TRY(call_temporary(call, TYPE(I64), &task->origins.shape, &origins));
    int64_t longest = SHORTEST_PIECE;
    while (longest < LONGEST_PIECE && longest * FEWEST_PIECES < task->count)
        longest *= 2;
    /* One pass always runs, so that a bad `key` or `less` is an error at any length. */
    for (int64_t width = 1; width == 1 || width < task->line_length; width *= 2) {
        const int64_t piece = smaller(2 * width, longest);
        const array_shape pieces = {
            2, {task->count / larger(task->line_length, 1), divide_up(task->line_length, piece)}};
        TRY(run_loop(
            call, &task->recipe, &pieces, piece,
            OPERANDS(operand_view(NULL, &keys, true), operand_view(NULL, &task->keys, false),
                     operand_view(NULL, &origins, true), operand_view(NULL, &task->origins, false),
                     operand_index(NULL, &pieces, 1, task->line_length),
                     operand_long(NULL, task->line_length), operand_long(NULL, width),
                     operand_index(NULL, &pieces, 2, piece), operand_long(NULL, piece),
                     operand_long(NULL, task->descending))));
        const sorting before = *task;
        task->keys = keys;
        task->origins = origins;
        keys = before.keys;
        origins = before.origins;
    }
    return FOIL_OK;
}

typedef enum { NO_ORIGINS, ORIGINS_IN_LINE, ORIGINS_IN_ARRAY } origin_kind;

static void measure_lines(const array_span *source, sorting *task) {
    const array_shape line = shape_subset(&source->shape, task->axes);
    task->line_length = shape_count(&line);
    task->count = span_count(source);
}

static foil_status begin(array_call *call, const array_span *source, const foil_sort_desc *desc,
                         sorting *task) {
    TRY(take_order(call, desc, source->type, task));
    TRY(call_axes(call, desc ? desc->axes : FOIL_ALL_AXES, source->shape.rank, &task->axes));
    measure_lines(source, task);
    return FOIL_OK;
}

/* Copies between a vector of lines and an array, either way. */
static foil_status move_lines(array_call *call, const sorting *task, array_span array,
                              const array_span *vector, bool into_array) {
    const array_span lines = as_lines(*vector, array, task->axes);
    span_move_last(&array, task->axes);
    return into_array ? run_move(call, &array, &lines) : run_move(call, &lines, &array);
}

static foil_status sort_lines(array_call *call, sorting *task, const array_span *source,
                              origin_kind kind) {
    TRY(call_temporary(call, source->type, VECTOR_SHAPE(task->count), &task->keys));
    TRY(move_lines(call, task, *source, &task->keys, false));
    TRY(call_temporary(call, TYPE(I64), VECTOR_SHAPE(kind == NO_ORIGINS ? 0 : task->count),
                       &task->origins));
    if (kind != NO_ORIGINS && task->count > 0) {
        array_span origins = task->origins;
        span_reshape(&origins,
                     &(array_shape){2, {task->count / task->line_length, task->line_length}});
        TRY(run_map(
            call, (walk_recipe){.kernel = "foil_count_up", .term = "in0"}, &origins,
            OPERANDS(operand_index(NULL, &origins.shape, kind == ORIGINS_IN_LINE ? 2 : 3, 1))));
    }
    return merge_passes(call, task);
}

foil_status run_sort(array_call *call, const array_span *source, axis_set axes, bool descending,
                     array_span *sorted, array_span *origins) {
    sorting task = {.axes = axes};
    TRY(take_order(call, &(foil_sort_desc){.descending = descending}, source->type, &task));
    measure_lines(source, &task);
    TRY(sort_lines(call, &task, source, origins ? ORIGINS_IN_LINE : NO_ORIGINS));
    *sorted = task.keys;
    if (origins)
        *origins = task.origins;
    return FOIL_OK;
}

static foil_status sort_into(array_call *call, foil_array *out, const foil_array *array,
                             const foil_sort_desc *desc, origin_kind kind) {
    array_span target, source;
    sorting task;
    TRY(result_take(call, "out", out, &target));
    TRY(call_input(call, "array", array, &source));
    TRY(result_settle(call, &target, kind == NO_ORIGINS ? source.type : TYPE(I64), &source.shape));
    TRY(call_has_shape(call, "out", &target, &source.shape));
    TRY(begin(call, &source, desc, &task));
    TRY(kind == NO_ORIGINS ? call_converts(call, "array", source.type, target.type)
                           : call_holds_positions(call, "out", &target, task.line_length - 1));
    TRY(sort_lines(call, &task, &source, kind));
    return result_finish(call, move_lines(call, &task, target,
                                          kind == NO_ORIGINS ? &task.keys : &task.origins, true));
}

foil_status foil_sort(foil_array *out, const foil_array *array, const foil_sort_desc *desc) {
    ARRAY_CALL(call);
    return sort_into(call, out, array, desc, NO_ORIGINS);
}

foil_status foil_argsort(foil_array *out, const foil_array *array, const foil_sort_desc *desc) {
    ARRAY_CALL(call);
    return sort_into(call, out, array, desc, ORIGINS_IN_LINE);
}

foil_status foil_sort_by_key(foil_array *keys, foil_array *values, const foil_sort_desc *desc) {
    ARRAY_CALL(call);
    array_span key_span, value_span, unsorted, sorted;
    sorting task;
    TRY(call_output(call, "keys", keys, &key_span));
    TRY(call_output(call, "values", values, &value_span));
    TRY(call_has_shape(call, "values", &value_span, &key_span.shape));
    TRY(begin(call, &key_span, desc, &task));
    TRY(sort_lines(call, &task, &key_span, ORIGINS_IN_ARRAY));
    TRY(call_temporary(call, value_span.type, &task.keys.shape, &unsorted));
    TRY(call_temporary(call, value_span.type, &task.keys.shape, &sorted));
    TRY(move_lines(call, &task, value_span, &unsorted, false));
    TRY(run_gather(call, &sorted, &unsorted, 0, &task.origins));
    TRY(move_lines(call, &task, value_span, &sorted, true));
    return move_lines(call, &task, key_span, &task.keys, true);
}

static foil_status search(array_call *call, const array_span *out, array_span haystack,
                          array_span needles, bool after_equals, const foil_sort_desc *desc) {
    array_span places;
    array_type type = haystack.type;
    if (type_is_number(type) && type_is_number(needles.type))
        type = type_promote(type, needles.type);
    TRY(call_converts(call, "values", needles.type, type));
    sorting task;
    TRY(take_order(call, desc, type, &task));
    task.recipe.kernel = "foil_searchsorted";
    task.recipe.term = "foil::arrays::insertion_point(in0, in1, in2 != 0, foil_order{in3 != 0})";
    /* The common type would round large integers, so each side keeps its own. */
    const bool is_mixed = !task.recipe.is_from_user && type_is_inexact(type) &&
                          (type_is_integer(haystack.type) || type_is_integer(needles.type));
    if (is_mixed) {
        task.recipe.ordered = NULL;
        task.recipe.term = "foil::arrays::insertion_point(in0, in1, in2 != 0, "
                           "foil::arrays::exact_order{in3 != 0})";
    }
    TRY(make_dense(call, &haystack, is_mixed ? haystack.type : type));
    haystack.stride[0] = 1;
    TRY(make_dense(call, &needles, is_mixed ? needles.type : type));
    TRY(dense_target(call, out, TYPE(I64), &places));
    TRY(run_map(call, task.recipe, &places,
                OPERANDS(operand_view(NULL, &haystack, false), operand_array(NULL, &needles),
                         operand_long(NULL, after_equals), operand_long(NULL, task.descending))));
    return run_move(call, out, &places);
}

foil_status run_search(array_call *call, const array_span *out, const array_span *sorted,
                       const array_span *values, bool after_equals) {
    return search(call, out, *sorted, *values, after_equals, NULL);
}

foil_status foil_searchsorted(foil_array *out, const foil_array *sorted, const foil_array *values,
                              foil_side side, const foil_sort_desc *desc) {
    ARRAY_CALL(call);
    array_span target, haystack, needles;
    TRY(result_take(call, "out", out, &target));
    TRY(call_input(call, "sorted", sorted, &haystack));
    TRY(call_input(call, "values", values, &needles));
    DEMAND(call, haystack.shape.rank == 1, "`sorted` has rank %d, and is no vector",
           haystack.shape.rank);
    DEMAND(call, side == FOIL_SIDE_LEFT || side == FOIL_SIDE_RIGHT, "`side` is %d", (int)side);
    TRY(result_settle(call, &target, TYPE(I64), &needles.shape));
    TRY(call_has_shape(call, "out", &target, &needles.shape));
    TRY(call_holds_positions(call, "out", &target, span_count(&haystack)));
    return result_finish(call,
                         search(call, &target, haystack, needles, side == FOIL_SIDE_RIGHT, desc));
}
