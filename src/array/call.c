#include "array/result.h"
#include "array/workspace.h"

#include <foil/copy.h>
#include <stdarg.h>

/* A longer temporary is freed after its call. Allocating it again costs little beside filling it.
 */
static const int64_t LONGEST_KEPT_TEMPORARY = INT64_C(256) << 20;

void call_end(array_call *call) {
    result_discard_all(call);
    if (call->pool) {
        call->pool->scratch.active = call->scratch_mark;
        call->pool->readback.active = call->readback_mark;
        stack_trim(&call->pool->scratch, LONGEST_KEPT_TEMPORARY);
    }
}

void call_set_error(const array_call *call, const char *format, ...) {
    text_buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&cause, format, arguments);
    va_end(arguments);
    core_set_error("%s: %s", call->name, text_string(&cause));
    text_free(&cause);
}

foil_status call_device(array_call *call, foil_device *device) {
    DEMAND_GIVEN(call, device);
    call->device = device;
    return FOIL_OK;
}

foil_status call_element_type(array_call *call, const char *what, foil_type id, array_type *type) {
    *type = foil_type_get_info(id);
    DEMAND(call, *type, "`%s` is %d, which is no type", what, (int)id);
    DEMAND(call, (*type)->kind != FOIL_KIND_EMPTY, "`%s` is %s, which only a union can hold", what,
           (*type)->name);
    if (id == FOIL_F64 || id == FOIL_C128) {
        return call_fail(call, FOIL_ERROR_UNSUPPORTED,
                         "`%s` is %s, but Metal has no float64; ask for float32 to narrow it", what,
                         (*type)->name);
    }
    return FOIL_OK;
}

foil_status call_shape(array_call *call, const char *what, foil_shape given, array_shape *shape) {
    DEMAND(call, given.rank >= 0 && given.rank <= FOIL_MAX_RANK,
           "`%s` has rank %d, and the limit is %d", what, given.rank, FOIL_MAX_RANK);
    *shape = (array_shape){.rank = given.rank};
    int64_t count = 1;
    for (int axis = 0; axis < given.rank; axis++) {
        const int64_t size = given.size[axis];
        DEMAND(call, size >= 0, "`%s` has the negative size %" PRId64, what, size);
        DEMAND(call, !__builtin_mul_overflow(count, larger(size, 1), &count),
               "`%s` has more than 2^63 elements", what);
        shape->size[axis] = size;
    }
    return FOIL_OK;
}

foil_status call_axis(array_call *call, int64_t given, int rank, int *axis) {
    given = given == FOIL_LAST_AXIS ? -1 : given;
    DEMAND(call, given >= -rank && given < rank, "axis %" PRId64 " is out of range for rank %d",
           given, rank);
    *axis = (int)(given < 0 ? given + rank : given);
    return FOIL_OK;
}

foil_status call_axes(array_call *call, foil_indices given, int rank, axis_set *axes) {
    DEMAND(call, given.count >= 0 && given.count <= FOIL_MAX_RANK, "`axes` has %d entries",
           given.count);
    *axes = given.count == 0 ? all_axes(rank) : 0;
    for (int i = 0; i < given.count; i++) {
        int axis;
        TRY(call_axis(call, given.at[i], rank, &axis));
        DEMAND(call, !has_axis(*axes, axis), "axis %d is listed twice", axis);
        *axes |= 1U << axis;
    }
    return FOIL_OK;
}

foil_status call_input(array_call *call, const char *what, const foil_array *array,
                       array_span *span) {
    DEMAND(call, array, "`%s` is NULL", what);
    if (array_is_destination(array))
        return result_refuse(call, what, array);
    DEMAND(call, !array_is_stale(array), "`%s` is used after its pool was rewound", what);
    foil_device *device = foil_buffer_device(array->span.buffer);
    DEMAND(call, !call->device || call->device == device, "`%s` is on another device", what);
    call->device = device;
    *span = array->span;
    return FOIL_OK;
}

foil_status call_output(array_call *call, const char *what, foil_array *array, array_span *span) {
    TRY(call_input(call, what, array, span));
    DEMAND(call, span_is_distinct(span),
           "`%s` cannot be written, because its strides let elements share memory", what);
    return FOIL_OK;
}

foil_status call_has_shape(array_call *call, const char *what, const array_span *span,
                           const array_shape *shape) {
    DEMAND(call, shape_equal(&span->shape, shape), "`%s` has shape %s, but needs %s", what,
           SHAPE_TEXT(&span->shape), SHAPE_TEXT(shape));
    return FOIL_OK;
}

foil_status call_converts(array_call *call, const char *what, array_type from, array_type to) {
    DEMAND(call, type_converts(from, to), "`%s` gives %s, which does not convert to %s", what,
           from->name, to->name);
    return FOIL_OK;
}

foil_status call_holds_positions(array_call *call, const char *what, const array_span *out,
                                 int64_t highest) {
    array_type type = out->type;
    DEMAND(call, type_is_integer(type), "`%s` is %s, but positions need an integer type", what,
           type->name);
    const int64_t bits = (8 * type->size) - (type->kind == FOIL_KIND_SIGNED);
    DEMAND(call, bits >= 63 || highest < INT64_C(1) << bits,
           "`%s` is %s, which cannot hold position %" PRId64, what, type->name, highest);
    return FOIL_OK;
}

foil_status call_broadcasts(array_call *call, const char *what, const foil_array *array,
                            const array_shape *shape, array_span *span) {
    TRY(call_input(call, what, array, span));
    array_span stretched = *span;
    DEMAND(call, span_broadcast(&stretched, shape),
           "`%s` has shape %s, which does not broadcast to %s", what, SHAPE_TEXT(&span->shape),
           SHAPE_TEXT(shape));
    return FOIL_OK;
}

foil_status call_reals(array_call *call, const char *what, const foil_array *array,
                       array_span *span) {
    TRY(call_input(call, what, array, span));
    array_type number = type_as_number(span->type);
    DEMAND(call, number && type_is_real(number), "`%s` is %s, and not real numbers", what,
           span->type->name);
    return FOIL_OK;
}

foil_status call_buffer_length(array_call *call, array_type type, const array_shape *shape,
                               int64_t *length) {
    if (__builtin_mul_overflow(larger(shape_count(shape), 1), type_bytes(type), length)) {
        return call_fail(call, FOIL_ERROR_MEMORY, "shape %s of %s takes more than 2^63 bytes",
                         SHAPE_TEXT(shape), type->name);
    }
    return FOIL_OK;
}

static foil_status borrow(array_call *call, foil_storage storage, array_type type,
                          const array_shape *shape, array_span *span) {
    int64_t length;
    TRY(call_buffer_length(call, type, shape, &length));
    TRY(call_pool(call));
    slot_stack *stack =
        storage == FOIL_STORAGE_SHARED ? &call->pool->readback : &call->pool->scratch;
    pool_slot *slot;
    TRY(stack_push(stack, call->device, storage, length, &slot));
    *span = span_dense(slot->buffer, type, shape);
    return FOIL_OK;
}

foil_status call_temporary(array_call *call, array_type type, const array_shape *shape,
                           array_span *span) {
    return borrow(call, FOIL_STORAGE_PRIVATE, type, shape, span);
}

foil_status call_readback(array_call *call, array_type type, const array_shape *shape,
                          array_span *span) {
    return borrow(call, FOIL_STORAGE_SHARED, type, shape, span);
}
