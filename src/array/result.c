#include "array/result.h"
#include "array/run.h"
#include "array/workspace.h"

#include <string.h>

/* What a foil_destination holds. It starts as a handle does, so that the two can be told apart. */
typedef struct {
    atomic_int_fast64_t references;
    array_destination asked;
} destination;

_Static_assert(sizeof(destination) <= sizeof(foil_destination), "a destination needs more room");

static foil_array *make_destination(foil_destination *room, array_destination asked) {
    const destination made = {NOT_AN_ARRAY, asked};
    return room ? memcpy(room, &made, sizeof made) : NULL;
}

foil_array *foil_destination_array(foil_destination *room, foil_type type, foil_array **result) {
    return make_destination(room, (array_destination){.type = type, .place = (void *)result});
}

foil_array *foil_destination_host(foil_destination *room, foil_type type, void *result) {
    return make_destination(room,
                            (array_destination){.is_host = true, .type = type, .place = result});
}

static bool is_double(const array_destination *asked) {
    return asked->is_host && (asked->type == FOIL_F64 || asked->type == FOIL_C128);
}

/* A pending span's offset is the number of its result. */
static array_span add_result(array_call *call, const char *what, array_destination asked) {
    call->results[call->result_count] = (call_result){.asked = asked, .what = what};
    return (array_span){.offset = call->result_count++};
}

foil_status result_take(array_call *call, const char *what, foil_array *out, array_span *span) {
    if (!out || !array_is_destination(out))
        return call_output(call, what, out, span);
    const array_destination asked = ((const destination *)out)->asked;
    DEMAND(call, asked.place, "`%s` is a destination whose `result` is NULL", what);
    *span = add_result(call, what, asked);
    const bool has_type = asked.is_host ? !is_double(&asked) : asked.type != 0;
    return has_type ? call_element_type(call, what, asked.type, &span->type) : FOIL_OK;
}

foil_status result_refuse(array_call *call, const char *what, const foil_array *array) {
    const array_destination asked = ((const destination *)array)->asked;
    if (!asked.is_host && asked.place)
        *(foil_array **)asked.place = NULL;
    return call_fail(call, FOIL_ERROR_INVALID, "`%s` must be an existing array, and not %s", what,
                     asked.is_host ? "FOIL_TO_HOST" : "FOIL_RESULT");
}

static foil_status settle_on_host(array_call *call, call_result *result, array_span *span,
                                  array_type type, const array_shape *shape) {
    DEMAND(call, shape_count(shape) == 1, "`%s` is one element on the host, but needs shape %s",
           result->what, SHAPE_TEXT(shape));
    if (is_double(&result->asked)) {
        array_type host = foil_type_get_info(result->asked.type);
        DEMAND(call, type_converts(type, host), "`%s` is a %s on the host, which cannot hold %s",
               result->what, host->name, type->name);
        type = type_widened(type);
    }
    TRY(call_readback(call, type, shape, span));
    result->buffer = span->buffer;
    result->type = type;
    return FOIL_OK;
}

foil_status result_settle(array_call *call, array_span *span, array_type type,
                          const array_shape *shape) {
    if (!result_is_pending(span))
        return FOIL_OK;
    call_result *result = &call->results[span->offset];
    array_shape checked;
    TRY(call_shape(call, result->what, foil_shape_of(shape->rank, shape->size), &checked));
    type = span->type ? span->type : type;
    if (result->asked.is_host)
        return settle_on_host(call, result, span, type, &checked);
    TRY(call_pool(call));
    TRY(call->pool->checkpoint_count > 0
            ? pool_acquire(call, call->pool, type, &checked, &result->made)
            : array_allocate(call, type, &checked, FOIL_STORAGE_DEFAULT, NULL, &result->made));
    *span = result->made->span;
    return FOIL_OK;
}

foil_status result_fit(array_call *call, array_span *span, array_type type,
                       const array_shape *shape) {
    TRY(result_settle(call, span, type, shape));
    TRY(call_converts(call, "array", type, span->type));
    return call_has_shape(call, "out", span, shape);
}

foil_status result_make(array_call *call, foil_array **result, array_type type,
                        const array_shape *shape, array_span *span) {
    *span = add_result(call, "result", (array_destination){.place = (void *)result});
    return result_settle(call, span, type, shape);
}

static foil_status send_to_host(array_call *call, const call_result *result) {
    const array_span span = span_dense(result->buffer, result->type, SCALAR_SHAPE);
    if (!is_double(&result->asked))
        return run_read(call, &span, result->asked.place);
    uint64_t element;
    TRY(run_read(call, &span, &element));
    const host_number number = number_load(result->type, &element);
    memcpy(result->asked.place, (double[]){number.real, number.imaginary},
           (size_t)foil_type_get_info(result->asked.type)->size);
    return FOIL_OK;
}

foil_status result_finish(array_call *call, foil_status status) {
    TRY(status);
    for (int n = 0; n < call->result_count; n++)
        if (call->results[n].asked.is_host)
            TRY(send_to_host(call, &call->results[n]));
    for (int n = 0; n < call->result_count; n++)
        if (!call->results[n].asked.is_host)
            *(foil_array **)call->results[n].asked.place = call->results[n].made;
    call->result_count = 0;
    return FOIL_OK;
}

void result_discard_all(array_call *call) {
    for (int n = 0; n < call->result_count; n++) {
        foil_array_release(call->results[n].made);
        if (!call->results[n].asked.is_host)
            *(foil_array **)call->results[n].asked.place = NULL;
    }
}
