/* The places where a condition holds. */
#include "array/inputs.h"
#include "array/kernel.h"
#include "array/run.h"
#include "array/workspace.h"

#include <foil/sort.h>

enum { SHORTEST_PART = 4096 };

static foil_status store_flags(array_call *call, walk_recipe recipe, const array_shape *shape,
                               operand_list inputs, array_span *flags) {
    recipe.kernel = recipe.kernel ? recipe.kernel : "foil_test";
    TRY(call_temporary(call, TYPE(BOOL), shape, flags));
    return run_map(call, recipe, flags, inputs);
}

static foil_status launch_parts(array_call *call, const char *kernel, const hit_list *hits,
                                const array_span *positions) {
    const int64_t length = span_count(&hits->flags);
    const kernel_parts parts = cut_into_parts(length, SHORTEST_PART);
    return run_kernel(call, &(kernel_job){.file = "hits.metal",
                                          .name = kernel,
                                          .types = {positions ? positions->type : TYPE(I64)},
                                          .groups = foil_1d(parts.count),
                                          KERNEL_SIZES(length, parts.length),
                                          .buffers = {&hits->flags, &hits->before, positions}});
}

foil_status hits_count(array_call *call, walk_recipe recipe, const array_shape *shape,
                       operand_list inputs, hit_list *hits) {
    TRY(store_flags(call, recipe, shape, inputs, &hits->flags));
    /* An empty part at the end has all the hits before it. */
    const int64_t parts = cut_into_parts(shape_count(shape), SHORTEST_PART).count;
    TRY(call_temporary(call, TYPE(I64), VECTOR_SHAPE(parts + 1), &hits->before));
    array_span total = hits->before;
    span_select(&total, 0, parts);
    TRY(foil_buffer_fill(total.buffer, total.offset, sizeof(int64_t), 0, NULL));
    TRY(launch_parts(call, "foil_count_hits", hits, NULL));
    TRY(run_sums_before(call, &hits->before));
    return run_read(call, &total, &hits->count);
}

foil_status hits_store(array_call *call, const hit_list *hits, const array_span *positions) {
    return hits->count > 0 ? launch_parts(call, "foil_list_hits", hits, positions) : FOIL_OK;
}

foil_status run_findall(array_call *call, walk_recipe recipe, const array_shape *shape,
                        operand_list inputs, array_span *positions) {
    hit_list hits;
    TRY(hits_count(call, recipe, shape, inputs, &hits));
    TRY(call_temporary(call, TYPE(I64), VECTOR_SHAPE(hits.count), positions));
    return hits_store(call, &hits, positions);
}

foil_status run_findfirst(array_call *call, walk_recipe recipe, const array_shape *shape,
                          operand_list inputs, int64_t *position) {
    array_span flags;
    TRY(store_flags(call, recipe, shape, inputs, &flags));
    /* As an unsigned number, -1 comes after every position. */
    const array_scalar none = scalar_from_bits(TYPE(U64), UINT64_MAX);
    const axis_set axes = all_axes(shape->rank);
    const fold_job job = {
        .recipe = {.kernel = "foil_find_first",
                   .term = "hit ? n : -1",
                   .result = none.type,
                   .total = none.type},
        .inputs = OPERANDS(operand_array("hit", &flags), operand_index("n", shape, axes, 1)),
        .shape = *shape,
        .axes = axes,
        .op = FOIL_FOLD_MIN,
        .any_order = true,
        .init = &none};
    return run_fold_to_host(call, &job, position);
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
    TRY(scope_allocate(call, TYPE(I64), &table, FOIL_STORAGE_DEFAULT, coordinates));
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
    if (desc->cartesian) {
        array_span linear;
        TRY(run_findall(call, test.recipe, &test.shape, test.inputs, &linear));
        return array_keep_if(to_coordinates(call, &linear, &test.shape, positions), positions);
    }
    hit_list hits;
    TRY(hits_count(call, test.recipe, &test.shape, test.inputs, &hits));
    TRY(scope_allocate(call, TYPE(I64), VECTOR_SHAPE(hits.count), FOIL_STORAGE_DEFAULT, positions));
    return array_keep_if(hits_store(call, &hits, &(*positions)->span), positions);
}

static foil_status findfirst(array_call *call, const foil_find_desc *desc, int64_t *position) {
    DEMAND_GIVEN(call, position);
    condition test;
    TRY(take_condition(call, desc, &test));
    return run_findfirst(call, test.recipe, &test.shape, test.inputs, position);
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
