/* Outputs that may be destinations (<foil/result.h>). An operation takes its output first, settles
 * it once it knows the result's type and shape, and returns through result_finish:
 *
 *     TRY(result_take(call, "out", out, &target));
 *     ...
 *     TRY(result_settle(call, &target, source.type, &source.shape));
 *     return result_finish(call, run_move(call, &target, &source));
 *
 * Any other return is a failure, and call_end then discards what was made. */
#ifndef FOIL_ARRAY_RESULT_H
#define FOIL_ARRAY_RESULT_H

#include "array/handle.h"

/* As call_output. For a destination the span has no buffer, and a type only if one was asked for.
 */
foil_status result_take(array_call *call, const char *what, foil_array *out, array_span *span);

static inline bool result_is_pending(const array_span *span) {
    return !span->buffer;
}

/* Gives a pending span its memory. It does nothing to any other, and checks nothing of it. */
foil_status result_settle(array_call *call, array_span *span, array_type type,
                          const array_shape *shape);

/* The same, and then checks that the output has this shape and can take this type. */
foil_status result_fit(array_call *call, array_span *span, array_type type,
                       const array_shape *shape);

/* A result that the caller always gets as a new handle. */
foil_status result_make(array_call *call, foil_array **result, array_type type,
                        const array_shape *shape, array_span *span);

/* Passes `status` on, and unless it is a failure hands the results over. */
foil_status result_finish(array_call *call, foil_status status);

/* For call.c. */
void result_discard_all(array_call *call);
foil_status result_refuse(array_call *call, const char *what, const foil_array *array);

#endif
