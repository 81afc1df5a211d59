/* Arrays that are made from another: on any device, of any type and in either storage mode. */
#include "array/create.h"
#include "array/run.h"

#include <stdlib.h>

foil_status foil_array_similar(const foil_array *array, foil_type type, foil_array **similar) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, similar);
    array_span source;
    TRY(call_input(call, "array", array, &source));
    TRY(call_element_type(call, "type", type ? type : source.type->type, &source.type));
    return array_allocate(call, source.type, &source.shape, foil_array_storage(array), NULL,
                          similar);
}

static foil_status read_elsewhere(const char *name, const array_span *from, void *data) {
    ARRAY_CALL(call);
    call->name = name;
    call->device = foil_buffer_device(from->buffer);
    return run_read(call, from, data);
}

foil_status array_transfer(array_call *call, const array_span *to, const array_span *from) {
    TRY(call_converts(call, "array", from->type, to->type));
    if (foil_buffer_device(from->buffer) == call->device)
        return run_move(call, to, from);
    array_span arrived;
    TRY(dense_target(call, to, from->type, &arrived));
    void *data = malloc((size_t)larger(span_count(from) * type_bytes(from->type), 1));
    foil_status status = data ? read_elsewhere(call->name, from, data) : core_out_of_memory();
    if (status == FOIL_OK)
        status = run_write(call, &arrived, data);
    free(data);
    return status == FOIL_OK ? run_move(call, to, &arrived) : status;
}

foil_status array_copy_of(array_call *call, const array_span *source, array_type type,
                          foil_storage storage, foil_array **copy) {
    TRY(array_allocate(call, type, &source->shape, storage, NULL, copy));
    return array_keep_if(array_transfer(call, &(*copy)->span, source), copy);
}

foil_status foil_array_clone(const foil_array *array, foil_array **clone) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, clone);
    array_span source;
    TRY(call_input(call, "array", array, &source));
    return array_copy_of(call, &source, source.type, foil_array_storage(array), clone);
}

static foil_status convert(array_call *call, foil_array *array, const foil_convert_desc *desc,
                           foil_array **converted) {
    CLEAR_RESULT(call, converted);
    CHECK_DESC(call, desc);
    array_span source;
    array_type type;
    TRY(call_input(call, "array", array, &source));
    TRY(call_element_type(call, "type", desc->type ? desc->type : source.type->type, &type));
    const foil_storage storage = desc->storage ? desc->storage : foil_array_storage(array);
    if (desc->device && desc->device != call->device) {
        call->device = desc->device;
    } else if (type == source.type && storage == foil_array_storage(array) &&
               (!desc->contiguous || span_is_dense(&source))) {
        *converted = foil_array_retain(array);
        return FOIL_OK;
    }
    return array_copy_of(call, &source, type, storage, converted);
}

foil_status foil_array_convert(foil_array *array, const foil_convert_desc *desc,
                               foil_array **converted) {
    ARRAY_CALL(call);
    return convert(call, array, desc, converted);
}

foil_status foil_array_to_device(foil_array *array, foil_device *device, foil_array **converted) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, converted);
    DEMAND_GIVEN(call, device);
    return convert(call, array, &(foil_convert_desc){.device = device}, converted);
}

foil_status foil_array_as_type(foil_array *array, foil_type type, foil_array **converted) {
    ARRAY_CALL(call);
    return convert(call, array, &(foil_convert_desc){.type = type}, converted);
}
