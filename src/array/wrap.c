/* Arrays over memory that already exists. */
#include "array/create.h"

foil_status array_wrap(array_call *call, array_span layout, const foil_wrap_desc *memory,
                       foil_array **array) {
    if (span_count(&layout) == 0) {
        TRY(array_allocate(call, layout.type, &layout.shape, FOIL_STORAGE_SHARED, NULL, array));
        if (memory->finished)
            memory->finished(memory->data, memory->context);
        return FOIL_OK;
    }
    DEMAND(call, memory->data, "`data` is NULL");
    DEMAND(call, (uintptr_t)memory->data % layout.type->alignment == 0,
           "`data` is not aligned for %s", layout.type->name);
    /* The handle comes first, because a failure must not call `finished`. */
    TRY(array_from_span(&layout, NULL, array));
    return array_keep_if(foil_buffer_wrap(call->device, memory, &(*array)->span.buffer), array);
}

static foil_status dense_layout(array_call *call, foil_type type, foil_shape shape,
                                array_span *layout, int64_t *bytes) {
    array_type element;
    array_shape sizes;
    TRY(call_element_type(call, "type", type, &element));
    TRY(call_shape(call, "shape", shape, &sizes));
    TRY(call_buffer_length(call, element, &sizes, bytes));
    *bytes = shape_count(&sizes) ? *bytes : 0;
    *layout = span_dense(NULL, element, &sizes);
    return FOIL_OK;
}

foil_status foil_array_wrap(foil_device *device, foil_type type, foil_shape shape,
                            const foil_wrap_desc *memory, foil_array **array) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, array);
    TRY(call_device(call, device));
    CHECK_DESC(call, memory);
    array_span layout;
    int64_t bytes;
    TRY(dense_layout(call, type, shape, &layout, &bytes));
    DEMAND(call, !type_is_union(layout.type), "a union cannot wrap host memory");
    foil_wrap_desc whole = *memory;
    whole.length = memory->length ? memory->length : bytes;
    DEMAND(call, whole.length >= bytes, "`length` is %" PRId64 ", but the array takes %" PRId64,
           whole.length, bytes);
    return array_wrap(call, layout, &whole, array);
}

foil_status foil_array_from_buffer(foil_buffer *buffer, int64_t offset, foil_type type,
                                   foil_shape shape, foil_array **array) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, array);
    DEMAND_GIVEN(call, buffer);
    array_span layout;
    int64_t bytes;
    TRY(dense_layout(call, type, shape, &layout, &bytes));
    DEMAND(call, offset >= 0 && offset <= foil_buffer_length(buffer) - bytes,
           "%" PRId64 " bytes at `offset` %" PRId64 " do not fit in a buffer of %" PRId64, bytes,
           offset, foil_buffer_length(buffer));
    layout.buffer = buffer;
    layout.offset = offset;
    if (type_is_union(layout.type)) {
        DEMAND(call, span_is_aligned(&layout), "`offset` is not aligned for %s", layout.type->name);
        layout.maxsize += offset;
    }
    return array_from_span(&layout, NULL, array);
}
