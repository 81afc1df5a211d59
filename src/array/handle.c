#include "array/handle.h"

#include <stdlib.h>

void lease_release(array_lease *lease) {
    if (lease && atomic_fetch_sub(&lease->references, 1) == 1)
        free(lease);
}

void array_begin(foil_array *array, const array_span *span, const foil_array *parent) {
    *array = (foil_array){.references = 1, .span = *span};
    foil_buffer_retain(span->buffer);
    if (parent && parent->lease) {
        atomic_fetch_add(&parent->lease->references, 1);
        array->lease = parent->lease;
        array->generation = parent->generation;
    }
}

void array_end(foil_array *array) {
    foil_buffer_release(array->span.buffer);
    lease_release(array->lease);
    array->span.buffer = NULL;
    array->lease = NULL;
}

foil_status array_from_span(const array_span *span, const foil_array *parent, foil_array **array) {
    if (!(*array = malloc(sizeof(foil_array))))
        return core_out_of_memory();
    array_begin(*array, span, parent);
    return FOIL_OK;
}

foil_status array_allocate(array_call *call, array_type type, const array_shape *shape,
                           foil_storage storage, const char *label, foil_array **array) {
    foil_buffer_desc desc = {.storage = storage, .label = label};
    TRY(call_buffer_length(call, type, shape, &desc.length));
    foil_buffer *buffer;
    TRY(foil_buffer_create(call->device, &desc, &buffer));
    const array_span span = span_dense(buffer, type, shape);
    const foil_status status = array_from_span(&span, NULL, array);
    foil_buffer_release(buffer);
    if (status == FOIL_OK)
        (*array)->capacity = shape_count(shape);
    return status;
}

foil_status array_keep_if(foil_status status, foil_array **array) {
    if (status != FOIL_OK) {
        foil_array_release(*array);
        *array = NULL;
    }
    return status;
}

static bool is_counted(const foil_array *array) {
    return array && !array_is_destination(array) && !array->is_pool_handle;
}

foil_array *foil_array_retain(foil_array *array) {
    if (is_counted(array))
        atomic_fetch_add(&array->references, 1);
    return array;
}

void foil_array_release(foil_array *array) {
    if (is_counted(array) && atomic_fetch_sub(&array->references, 1) == 1) {
        array_end(array);
        free(array);
    }
}

/* A handle that its pool has taken back answers as NULL does. */
static const array_span *span_of(const foil_array *array) {
    static const array_span none = {0};
    return array && !array_is_destination(array) && !array_is_stale(array) ? &array->span : &none;
}

foil_buffer *foil_array_buffer(const foil_array *array) {
    return span_of(array)->buffer;
}

foil_device *foil_array_device(const foil_array *array) {
    return foil_buffer_device(foil_array_buffer(array));
}

foil_storage foil_array_storage(const foil_array *array) {
    return foil_buffer_storage(foil_array_buffer(array));
}

foil_type foil_array_type(const foil_array *array) {
    return foil_array_buffer(array) ? array->span.type->type : 0;
}

foil_shape foil_array_shape(const foil_array *array) {
    return foil_shape_of(span_of(array)->shape.rank, span_of(array)->shape.size);
}

foil_indices foil_array_strides(const foil_array *array) {
    return foil_indices_of(span_of(array)->shape.rank, span_of(array)->stride);
}

int64_t foil_array_count(const foil_array *array) {
    return foil_array_buffer(array) ? span_count(&array->span) : 0;
}

int64_t foil_array_bytes(const foil_array *array) {
    return foil_array_buffer(array) ? span_count(&array->span) * type_bytes(array->span.type) : 0;
}

bool foil_array_is_contiguous(const foil_array *array) {
    return foil_array_buffer(array) && span_is_dense(&array->span);
}

bool foil_array_overlaps(const foil_array *a, const foil_array *b) {
    return foil_array_buffer(a) && foil_array_buffer(b) && span_overlaps(&a->span, &b->span);
}

int64_t foil_array_offset(const foil_array *array) {
    return span_of(array)->offset;
}

int64_t foil_array_maxsize(const foil_array *array) {
    return span_of(array)->maxsize;
}
