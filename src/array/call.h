/* One call of the array API: its name for messages, its checked arguments and its temporaries. */
#ifndef FOIL_ARRAY_CALL_H
#define FOIL_ARRAY_CALL_H

#include "array/span.h"
#include "core/error.h"

#include <foil/array.h>
#include <foil/pool.h>
#include <inttypes.h>

/* What <foil/result.h> asks for. `place` is a foil_array **, or an element on the host. */
typedef struct {
    bool is_host;
    foil_type type;
    void *place;
} array_destination;

typedef struct {
    array_destination asked;
    const char *what;
    foil_array *made;
    foil_buffer *buffer; /* where an element for the host is, as `type` */
    array_type type;
} call_result;

typedef struct {
    const char *name;
    foil_device *device; /* of the first array that it took */
    foil_pool *pool;     /* NULL until it needs one */
    size_t scratch_mark, readback_mark;
    call_result results[2]; /* not yet handed over; see result.h */
    int result_count;
} array_call;

/* Declares `array_call *call`, whose temporaries are given back when the function returns. */
#define ARRAY_CALL(call)                                                                           \
    __attribute__((cleanup(call_end))) array_call call##_state = {.name = __func__};               \
    array_call *const call = &call##_state
void call_end(array_call *call);

void call_set_error(const array_call *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define call_fail(call, status, ...) (call_set_error(call, __VA_ARGS__), (foil_status)(status))

/* Returns FOIL_ERROR_INVALID, with this message, unless the condition holds. */
#define DEMAND(call, condition, ...)                                                               \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return call_fail(call, FOIL_ERROR_INVALID, __VA_ARGS__);                               \
        }                                                                                          \
    } while (0)

#define DEMAND_GIVEN(call, pointer) DEMAND(call, pointer, "`%s` is NULL", #pointer)

/* Zeroes an output parameter, which must not be NULL. */
#define CLEAR_RESULT(call, pointer)                                                                \
    DEMAND_GIVEN(call, pointer);                                                                   \
    *(pointer) = 0

#define CHECK_DESC(call, desc)                                                                     \
    DEMAND_GIVEN(call, desc);                                                                      \
    TRY(core_check_reserved(desc, (call)->name))

/* Each of these checks one argument. `what` is its name. */
foil_status call_device(array_call *call, foil_device *device);
foil_status call_element_type(array_call *call, const char *what, foil_type id, array_type *type);
foil_status call_shape(array_call *call, const char *what, foil_shape given, array_shape *shape);
foil_status call_axis(array_call *call, int64_t given, int rank, int *axis);
foil_status call_axes(array_call *call, foil_indices given, int rank, axis_set *axes);
foil_status call_input(array_call *call, const char *what, const foil_array *array,
                       array_span *span);
foil_status call_output(array_call *call, const char *what, foil_array *array, array_span *span);
foil_status call_has_shape(array_call *call, const char *what, const array_span *span,
                           const array_shape *shape);
foil_status call_converts(array_call *call, const char *what, array_type from, array_type to);

/* Checks that an output's type can hold every position up to `highest`. */
foil_status call_holds_positions(array_call *call, const char *what, const array_span *out,
                                 int64_t highest);

/* Takes an array that broadcasts to `shape`, and leaves it its own. */
foil_status call_broadcasts(array_call *call, const char *what, const foil_array *array,
                            const array_shape *shape, array_span *span);

/* Takes an array of real numbers, or of unions of them. */
foil_status call_reals(array_call *call, const char *what, const foil_array *array,
                       array_span *span);

/* The length of a buffer for such an array. It has room for one element at least. */
foil_status call_buffer_length(array_call *call, array_type type, const array_shape *shape,
                               int64_t *length);

/* Dense and uninitialised. The host reads the second kind with no staging. */
foil_status call_temporary(array_call *call, array_type type, const array_shape *shape,
                           array_span *span);
foil_status call_readback(array_call *call, array_type type, const array_shape *shape,
                          array_span *span);

#endif
