#include "array/handle.h"
#include "array/inputs.h"
#include "array/run.h"

#include <foil/sort.h>

foil_status run_findall(array_call *call, walk_recipe recipe, const array_shape *shape,
                        operand_list inputs, foil_array **positions) {
    /* Entry n + 1 counts the hits up to position n, so a hit is where the count rises. */
    const int64_t count = shape_count(shape);
    array_span counts;
    TRY(call_temporary(call, TYPE(I64), VECTOR_SHAPE(count + 1), &counts));
    TRY(foil_buffer_fill(counts.buffer, 0, sizeof(int64_t), 0, NULL));
    array_span before = counts, after = counts, total = counts;
    span_slice(&before, 0, 0, count, 1);
    span_slice(&after, 0, 1, count, 1);
    span_select(&total, 0, count);

    array_span shaped = after;
    span_reshape(&shaped, shape);
    recipe.kernel = "foil_fold";
    recipe.result = TYPE(BOOL);
    recipe.total = TYPE(I64);
    const fold_job job = {.recipe = recipe,
                          .inputs = inputs,
                          .shape = *shape,
                          .axes = all_axes(shape->rank),
                          .op = FOIL_FOLD_SUM,
                          .any_order = true,
                          .scan = true};
    TRY(run_fold(call, &job, &shaped));
    int64_t hits;
    TRY(run_read(call, &total, &hits));

    TRY(array_allocate(call, TYPE(I64), VECTOR_SHAPE(hits), FOIL_STORAGE_DEFAULT, NULL, positions));
    static const walk_recipe compact = {.kernel = "foil_list_hits",
                                        .term = "if (after != before) positions(before) = n;"};
    return array_keep_if(
        run_loop(call, &compact, &after.shape, 1,
                 OPERANDS(operand_view("positions", &(*positions)->span, true),
                          operand_array("before", &before), operand_array("after", &after),
                          operand_index("n", &after.shape, 1, 1))),
        positions);
}

typedef struct {
    walk_recipe recipe;
    operand_list inputs;
    array_shape shape;
} condition;

static foil_status take_condition(array_call *call, const foil_find_desc *desc, condition *taken) {
    CHECK_DESC(call, desc);
    taken->inputs.count = desc->inputs.count;
    TRY(inputs_collect(call, &(input_request){.given = desc->inputs}, &taken->inputs.at));
    TRY(inputs_shape(call, taken->inputs, &taken->shape));
    TRY(inputs_fit(call, desc->inputs, taken->inputs.at, &taken->shape));
    taken->recipe = (walk_recipe){.kernel = "foil_map",
                                  .term = desc->expression,
                                  .preamble = desc->preamble,
                                  .is_from_user = true};
    if (!desc->expression) {
        array_operand *only = taken->inputs.at;
        DEMAND(call, taken->inputs.count == 1 && only->span.type->kind != FOIL_KIND_STRUCT,
               "without an `expression`, `inputs` must be one array of numbers or unions");
        only->seen_as = NULL;
        taken->recipe = (walk_recipe){.kernel = "foil_copy", .term = "in0"};
    }
    return FOIL_OK;
}

static foil_status to_coordinates(array_call *call, const array_span *positions,
                                  const array_shape *shape, foil_array **coordinates) {
    const array_shape table = {2, {span_count(positions), shape->rank}};
    TRY(array_allocate(call, TYPE(I64), &table, FOIL_STORAGE_DEFAULT, NULL, coordinates));
    const array_span dense = span_dense(NULL, TYPE(I64), shape);
    for (int axis = 0; axis < shape->rank; axis++) {
        array_span column = (*coordinates)->span;
        span_select(&column, 1, axis);
        TRY(run_map(
            call, (walk_recipe){.kernel = "foil_coordinate", .term = "n / stride % size"}, &column,
            OPERANDS(operand_array("n", positions), operand_long("stride", dense.stride[axis]),
                     operand_long("size", shape->size[axis]))));
    }
    return FOIL_OK;
}

static foil_status findall(array_call *call, const foil_find_desc *desc, foil_array **positions) {
    CLEAR_RESULT(call, positions);
    condition test;
    TRY(take_condition(call, desc, &test));
    TRY(run_findall(call, test.recipe, &test.shape, test.inputs, positions));
    if (!desc->cartesian)
        return FOIL_OK;
    foil_array *linear = *positions;
    *positions = NULL;
    const foil_status status = to_coordinates(call, &linear->span, &test.shape, positions);
    foil_array_release(linear);
    return array_keep_if(status, positions);
}

static foil_status findfirst(array_call *call, const foil_find_desc *desc, int64_t *position) {
    DEMAND_GIVEN(call, position);
    condition test;
    array_span flags;
    TRY(take_condition(call, desc, &test));
    TRY(call_temporary(call, TYPE(BOOL), &test.shape, &flags));
    TRY(run_map(call, test.recipe, &flags, test.inputs));
    /* As an unsigned number, -1 comes after every position. */
    const array_scalar none = scalar_from_bits(TYPE(U64), UINT64_MAX);
    const axis_set axes = all_axes(test.shape.rank);
    const fold_job job = {
        .recipe = {.kernel = "foil_find_first",
                   .term = "hit ? n : -1",
                   .result = none.type,
                   .total = none.type},
        .inputs = OPERANDS(operand_array("hit", &flags), operand_index("n", &test.shape, axes, 1)),
        .shape = test.shape,
        .axes = axes,
        .op = FOIL_FOLD_MIN,
        .any_order = true,
        .init = &none};
    return run_fold_to_host(call, &job, position);
}

foil_status foil_findall(const foil_array *array, foil_array **positions) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, positions);
    TRY(call_input(call, "array", array, &(array_span){0}));
    return findall(call, &(foil_find_desc){.inputs = FOIL_INPUTS(array)}, positions);
}

foil_status foil_findall_with(const foil_find_desc *desc, foil_array **positions) {
    ARRAY_CALL(call);
    return findall(call, desc, positions);
}

foil_status foil_findfirst(const foil_array *array, int64_t *position) {
    ARRAY_CALL(call);
    TRY(call_input(call, "array", array, &(array_span){0}));
    return findfirst(call, &(foil_find_desc){.inputs = FOIL_INPUTS(array)}, position);
}

foil_status foil_findfirst_with(const foil_find_desc *desc, int64_t *position) {
    ARRAY_CALL(call);
    return findfirst(call, desc, position);
}
