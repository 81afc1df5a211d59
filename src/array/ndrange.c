/* Launches of the user's kernels over a range. <foil/kernel/ndrange.h> and view.h have the layouts.
 */
#include "array/run.h"

#include <foil/device.h>
#include <foil/parallel.h>
#include <foil/pipeline.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INPUTS = 30, CHOSEN_THREADS = 256 };

typedef struct {
    int64_t first_group[3];
    struct {
        int64_t size, group_size, group_count;
    } axes[FOIL_MAX_RANK];
} kernel_range;

typedef struct {
    kernel_range range;
    foil_extent groups, group_size;
    foil_argument *arguments;
    int64_t argument_count;
    void *owned[MOST_INPUTS]; /* the bytes of each input */
    foil_buffer *declared[MOST_INPUTS];
    int64_t declared_count;
} range_launch;

static int grid_axis(int axis, int rank) {
    return (int)smaller(rank - 1 - axis, 2);
}

static foil_status plan_range(array_call *call, const foil_ndrange_desc *desc, range_launch *plan) {
    array_shape range, group;
    TRY(call_shape(call, "range", desc->range, &range));
    TRY(call_shape(call, "group_size", desc->group_size, &group));
    const int64_t most = foil_pipeline_get_info(desc->pipeline)->max_threads_per_group;
    DEMAND(call, group.rank == 0 || group.rank == range.rank,
           "`group_size` has rank %d, and `range` has rank %d", group.rank, range.rank);
    DEMAND(call, shape_count(&group) >= 1 && shape_count(&group) <= most,
           "`group_size` %s must have 1 to %" PRId64 " threads", SHAPE_TEXT(&group), most);
    plan->groups = plan->group_size = foil_3d(1, 1, 1);
    int64_t spare = smaller(most, CHOSEN_THREADS);
    for (int axis = range.rank - 1; axis >= 0; axis--) {
        int64_t threads = group.rank ? group.size[axis] : 1;
        for (; group.rank == 0 && threads < range.size[axis] && spare > 1; spare /= 2)
            threads *= 2;
        plan->range.axes[axis].size = range.size[axis];
        plan->range.axes[axis].group_size = threads;
        plan->range.axes[axis].group_count = divide_up(range.size[axis], threads);
        plan->group_size.size[grid_axis(axis, range.rank)] *= threads;
        plan->groups.size[grid_axis(axis, range.rank)] *= plan->range.axes[axis].group_count;
    }
    return FOIL_OK;
}

static const foil_parameter *parameter_in_slot(const foil_pipeline *pipeline, int slot) {
    const foil_pipeline_info *info = foil_pipeline_get_info(pipeline);
    for (int64_t n = 0; n < info->parameter_count; n++) {
        const foil_parameter *parameter = &info->parameters[n];
        if (parameter->slot == slot && parameter->kind == FOIL_BINDING_BUFFER)
            return parameter;
    }
    return NULL;
}

/* NULL unless it is a scalar. */
static array_type number_type(const foil_data_type *type) {
    static const foil_type types[] = {
        [FOIL_SCALAR_BOOL] = FOIL_BOOL,   [FOIL_SCALAR_CHAR] = FOIL_I8,
        [FOIL_SCALAR_UCHAR] = FOIL_U8,    [FOIL_SCALAR_SHORT] = FOIL_I16,
        [FOIL_SCALAR_USHORT] = FOIL_U16,  [FOIL_SCALAR_INT] = FOIL_I32,
        [FOIL_SCALAR_UINT] = FOIL_U32,    [FOIL_SCALAR_LONG] = FOIL_I64,
        [FOIL_SCALAR_ULONG] = FOIL_U64,   [FOIL_SCALAR_HALF] = FOIL_F16,
        [FOIL_SCALAR_BFLOAT] = FOIL_BF16, [FOIL_SCALAR_FLOAT] = FOIL_F32};
    return type->kind == FOIL_DATA_SCALAR ? foil_type_get_info(types[type->scalar]) : NULL;
}

/* Where reflection tells, a kernel's element must be the array's. A union's is its bytes. */
static foil_status check_element(array_call *call, const foil_parameter *parameter,
                                 const foil_data_type *element, array_type type) {
    if (!element || element->size == 0)
        return FOIL_OK;
    array_type stored = type_is_union(type) ? TYPE(U8) : type, number = number_type(element);
    DEMAND(call, number ? number == stored : element->size == stored->size,
           "the array for `%s` is %s, which is not the kernel's %s", parameter->name, type->name,
           element->name);
    return FOIL_OK;
}

static foil_status bind_array(array_call *call, const foil_parameter *parameter,
                              const foil_array *array, range_launch *plan, foil_argument *bound) {
    array_span span;
    TRY(call_input(call, parameter->name, array, &span));
    DEMAND(call, span_is_aligned(&span), "the array for `%s` is not aligned", parameter->name);
    const foil_data_type *type = parameter->type;
    const int rank = span.shape.rank, entries = (int)larger(rank, 1);
    const int64_t view_size = (2 + (2 * entries)) * (int64_t)sizeof(int64_t);
    const bool is_described = type->kind == FOIL_DATA_STRUCT && type->count > 0;
    const bool is_view = is_described ? strcmp(type->members[0].name, "foil_data") == 0
                                      : type->kind == FOIL_DATA_OPAQUE && type->size == view_size &&
                                            parameter->space == FOIL_SPACE_CONSTANT;
    if (!is_view) {
        if (rank == 0 && parameter->is_read_only && number_type(type) &&
            (number_type(type) != span.type || span.offset != 0)) {
            array_scalar scalar;
            TRY(scalar_from_value(call, parameter->name, FOIL_VALUE(array), number_type(type),
                                  &scalar));
            bound->buffer = scalar.buffer;
            return FOIL_OK;
        }
        DEMAND(call, span_is_dense(&span) && !type_is_union(span.type),
               "`%s` is a pointer, so its array must be contiguous and no union", parameter->name);
        bound->buffer = span.buffer;
        bound->offset = span_count(&span) ? span.offset : 0;
        return type->kind == FOIL_DATA_SCALAR ? check_element(call, parameter, type, span.type)
                                              : FOIL_OK;
    }
    DEMAND(call, type->size == view_size, "the array for `%s` has rank %d, and the view does not",
           parameter->name, rank);
    TRY(check_element(call, parameter, is_described ? type->members[0].type->element : NULL,
                      span.type));
    int64_t *view = plan->owned[bound->slot - 1] = calloc(1, (size_t)view_size);
    if (!view)
        return core_out_of_memory();
    view[0] = (int64_t)foil_buffer_address(span.buffer) + span.offset;
    view[1] = span.maxsize - span.offset;
    view[2] = 1;
    memcpy(&view[2], span.shape.size, rank * sizeof(int64_t));
    memcpy(&view[2 + entries], span.stride, rank * sizeof(int64_t));
    bound->bytes = view;
    bound->length = view_size;
    plan->declared[plan->declared_count++] = span.buffer;
    return FOIL_OK;
}

static foil_status bind_scalar(array_call *call, const foil_parameter *parameter, foil_value value,
                               range_launch *plan, foil_argument *bound) {
    array_type type = number_type(parameter->type);
    if (!type) {
        TRY(value_type(call, parameter->name, value, &type));
        type = type == TYPE(F64) ? TYPE(F32) : type;
    }
    array_scalar scalar;
    TRY(scalar_from_value(call, parameter->name, value, type, &scalar));
    bound->length = scalar_kernel_size(type);
    DEMAND(call, parameter->type->size == 0 || parameter->type->size == bound->length,
           "`%s` takes %" PRId64 " bytes, and was given a %s", parameter->name,
           parameter->type->size, type->name);
    if (!(bound->bytes = plan->owned[bound->slot - 1] = calloc(1, (size_t)bound->length)))
        return core_out_of_memory();
    scalar_store_for_kernel(&scalar, plan->owned[bound->slot - 1]);
    return FOIL_OK;
}

static foil_status bind_all(array_call *call, const foil_ndrange_desc *desc, range_launch *plan) {
    const int64_t range_size =
        (int64_t)(sizeof plan->range.first_group +
                  (larger(desc->range.rank, 1) * sizeof plan->range.axes[0]));
    const foil_parameter *range = parameter_in_slot(desc->pipeline, 0);
    /* Reflection has no size for a template that the kernel never uses. */
    DEMAND(call, !range || range->type->size == 0 || range->type->size == range_size,
           "`%s` in slot 0 is no foil::ndrange<%d>", range->name, desc->range.rank);
    plan->arguments =
        calloc((size_t)(1 + desc->inputs.count + desc->argument_count), sizeof(foil_argument));
    if (!plan->arguments)
        return core_out_of_memory();
    plan->arguments[plan->argument_count++] =
        (foil_argument){.bytes = &plan->range, .length = range_size};
    for (int slot = 1; slot <= desc->inputs.count; slot++) {
        const foil_parameter *parameter = parameter_in_slot(desc->pipeline, slot);
        const foil_value value = desc->inputs.values[slot - 1];
        DEMAND(call, parameter, "`inputs` has a value for slot %d, which the kernel lacks", slot);
        foil_argument *bound = &plan->arguments[plan->argument_count++];
        bound->slot = slot;
        TRY(value.kind == FOIL_VALUE_ARRAY
                ? bind_array(call, parameter, value.as.array, plan, bound)
                : bind_scalar(call, parameter, value, plan, bound));
    }
    for (int64_t n = 0; n < desc->argument_count; n++)
        plan->arguments[plan->argument_count++] = desc->arguments[n];
    return FOIL_OK;
}

/* Cuts grid axes from `axis` down into parts that Metal takes. */
static foil_status launch_parts(array_call *call, const foil_ndrange_desc *desc, range_launch *plan,
                                foil_extent part, int axis) {
    if (axis < 0) {
        return foil_launch(&(foil_launch_desc){.pipeline = desc->pipeline,
                                               .queue = desc->queue,
                                               .groups = part,
                                               .group_size = plan->group_size,
                                               .arguments = plan->arguments,
                                               .argument_count = plan->argument_count,
                                               .declared = plan->declared,
                                               .declared_count = plan->declared_count});
    }
    const int64_t most = foil_device_get_info(call->device)->limits.max_threads_per_axis /
                         plan->group_size.size[axis];
    for (int64_t first = 0; first < plan->groups.size[axis]; first += part.size[axis]) {
        plan->range.first_group[axis] = first;
        part.size[axis] = smaller(most, plan->groups.size[axis] - first);
        TRY(launch_parts(call, desc, plan, part, axis - 1));
    }
    return FOIL_OK;
}

foil_status foil_launch_ndrange(const foil_ndrange_desc *desc) {
    ARRAY_CALL(call);
    CHECK_DESC(call, desc);
    DEMAND(call, desc->pipeline, "`pipeline` is NULL");
    call->device = foil_pipeline_device(desc->pipeline);
    DEMAND(call,
           desc->inputs.count >= 0 && desc->inputs.count <= MOST_INPUTS &&
               (desc->inputs.values || desc->inputs.count == 0),
           "`inputs` must list 0 to %d values", MOST_INPUTS);
    DEMAND(call, desc->argument_count >= 0 && (desc->arguments || desc->argument_count == 0),
           "`arguments` does not match `argument_count`");
    range_launch plan = {0};
    TRY(plan_range(call, desc, &plan));
    foil_status status = bind_all(call, desc, &plan);
    if (status == FOIL_OK)
        status = launch_parts(call, desc, &plan, plan.groups, 2);
    for (int n = 0; n < MOST_INPUTS; n++)
        free(plan.owned[n]);
    free(plan.arguments);
    return status;
}
