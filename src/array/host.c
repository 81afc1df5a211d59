/* Elements to and from the host, and changes of length. */
#include "array/handle.h"
#include "array/run.h"

static _Thread_local bool scalar_allowed;

bool foil_allow_scalar(bool allow) {
    const bool previous = scalar_allowed;
    scalar_allowed = allow;
    return previous;
}

static foil_status check_host_data(array_call *call, const array_span *span, const void *data,
                                   int64_t length, bool exactly) {
    const int64_t bytes = span_count(span) * type_bytes(span->type);
    DEMAND(call, exactly ? length == bytes : length >= bytes,
           "`length` is %" PRId64 ", but the elements take %" PRId64 " bytes", length, bytes);
    DEMAND(call, data || bytes == 0, "`data` is NULL");
    return FOIL_OK;
}

foil_status foil_array_to_host(const foil_array *array, void *data, int64_t length) {
    ARRAY_CALL(call);
    array_span span;
    TRY(call_input(call, "array", array, &span));
    TRY(check_host_data(call, &span, data, length, false));
    return run_read(call, &span, data);
}

foil_status foil_array_write(foil_array *array, const void *data, int64_t length) {
    ARRAY_CALL(call);
    array_span span;
    TRY(call_output(call, "array", array, &span));
    TRY(check_host_data(call, &span, data, length, true));
    return length > 0 ? run_write(call, &span, data) : FOIL_OK;
}

foil_status foil_array_host_pointer(foil_array *array, void **data) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, data);
    array_span span;
    TRY(call_input(call, "array", array, &span));
    DEMAND(call, foil_array_storage(array) == FOIL_STORAGE_SHARED,
           "`array` is private, and has no host pointer");
    TRY(foil_buffer_map(span.buffer, data));
    *data = (char *)*data + span.offset;
    return FOIL_OK;
}

static foil_status find_element(array_call *call, array_span *span, foil_indices position) {
    DEMAND(call, scalar_allowed || foil_buffer_storage(span->buffer) == FOIL_STORAGE_SHARED,
           "scalar access to a private array is slow; allow it with FOIL_ALLOW_SCALAR_SCOPE()");
    DEMAND(call, position.count == span->shape.rank, "`position` has %d indices for rank %d",
           position.count, span->shape.rank);
    for (int axis = 0; axis < position.count; axis++) {
        DEMAND(call, position.at[axis] >= 0 && position.at[axis] < span->shape.size[0],
               "`position` has index %" PRId64 " on axis %d, whose length is %" PRId64,
               position.at[axis], axis, span->shape.size[0]);
        span_select(span, 0, position.at[axis]);
    }
    return FOIL_OK;
}

foil_status foil_array_get(const foil_array *array, foil_indices position, void *element,
                           int64_t length) {
    ARRAY_CALL(call);
    array_span span;
    TRY(call_input(call, "array", array, &span));
    TRY(find_element(call, &span, position));
    DEMAND_GIVEN(call, element);
    TRY(check_host_data(call, &span, element, length, false));
    return run_read(call, &span, element);
}

foil_status foil_array_set(foil_array *array, foil_indices position, foil_value value) {
    ARRAY_CALL(call);
    array_span span;
    array_scalar scalar;
    TRY(call_output(call, "array", array, &span));
    TRY(find_element(call, &span, position));
    TRY(scalar_from_value(call, "value", value, span.type, &scalar));
    return run_write_scalar(call, &span, &scalar);
}

static foil_status take_resizable(array_call *call, foil_array *array, array_span *span) {
    TRY(call_input(call, "array", array, span));
    DEMAND(call, !array->is_pool_handle, "`array` belongs to a pool, and cannot be resized");
    DEMAND(call, span->shape.rank > 0, "`array` has no axis 0");
    return FOIL_OK;
}

/* Gives the array at its new length, with its leading rows, and leaves the handle as it is. */
static foil_status lengthen(array_call *call, const foil_array *array, int64_t length,
                            bool with_room, foil_array **result) {
    array_span old = array->span;
    foil_shape wanted = foil_array_shape(array);
    wanted.size[0] = length;
    array_shape shape;
    TRY(call_shape(call, "length", wanted, &shape));
    /* A union's selectors follow its last slot, so it has no room to spare. */
    const bool can_spare = !type_is_union(old.type);
    const int64_t count = shape_count(&shape);
    if (can_spare && array->capacity > 0 && count <= array->capacity &&
        count >= array->capacity / 4) {
        const array_span span = span_dense(old.buffer, old.type, &shape);
        TRY(array_from_span(&span, NULL, result));
        (*result)->capacity = array->capacity;
        return FOIL_OK;
    }
    const int64_t room = with_room && can_spare ? smaller(span_count(&old), INT64_MAX - count) : 0;
    TRY(array_allocate(call, old.type, VECTOR_SHAPE(count + (room / 2)), foil_array_storage(array),
                       NULL, result));
    array_span kept = (*result)->span = span_dense((*result)->span.buffer, old.type, &shape);
    kept.shape.size[0] = old.shape.size[0] = smaller(length, old.shape.size[0]);
    return array_keep_if(run_move(call, &kept, &old), result);
}

/* Moves `replacement` into the handle. */
static void become(foil_array *array, foil_array *replacement) {
    foil_buffer *old_buffer = array->span.buffer;
    replacement->lease = array->lease;
    array->lease = NULL;
    array->span = replacement->span;
    array->capacity = replacement->capacity;
    replacement->span.buffer = old_buffer;
    foil_array_release(replacement);
}

foil_status foil_array_resize(foil_array *array, int64_t length) {
    ARRAY_CALL(call);
    array_span span;
    foil_array *resized;
    TRY(take_resizable(call, array, &span));
    TRY(lengthen(call, array, length, false, &resized));
    become(array, resized);
    return FOIL_OK;
}

foil_status foil_array_append(foil_array *array, const foil_array *tail) {
    ARRAY_CALL(call);
    array_span head, added;
    TRY(take_resizable(call, array, &head));
    TRY(call_input(call, "tail", tail, &added));
    TRY(call_converts(call, "tail", added.type, head.type));
    if (added.shape.rank == head.shape.rank - 1)
        span_insert_axis(&added, 0, 1, 0);
    array_shape needed = head.shape;
    needed.size[0] = added.shape.size[0];
    TRY(call_has_shape(call, "tail", &added, &needed));
    const int64_t start = head.shape.size[0];
    DEMAND(call, needed.size[0] <= INT64_MAX - start, "the result has more than 2^63 rows");
    foil_array *longer;
    TRY(lengthen(call, array, start + needed.size[0], true, &longer));
    array_span end = longer->span;
    span_slice(&end, 0, start, needed.size[0], 1);
    TRY(array_keep_if(run_move(call, &end, &added), &longer));
    become(array, longer);
    return FOIL_OK;
}
