/* Copies that rearrange. Each is a copy between views, so they share a few kernels. */
#include "array/create.h"
#include "array/run.h"

#include <foil/copy.h>

static foil_status begin(array_call *call, foil_array *out, const foil_array *array, array_span *to,
                         array_span *from) {
    TRY(result_take(call, "out", out, to));
    return call_input(call, "array", array, from);
}

foil_status foil_copy(foil_array *out, const foil_array *array) {
    ARRAY_CALL(call);
    array_span to, from;
    TRY(result_take(call, "out", out, &to));
    call->device = NULL;
    TRY(call_input(call, "array", array, &from));
    if (!result_is_pending(&to))
        call->device = foil_buffer_device(to.buffer);
    TRY(result_fit(call, &to, from.type, &from.shape));
    return result_finish(call, array_transfer(call, &to, &from));
}

foil_status foil_fill(foil_array *out, foil_value value) {
    ARRAY_CALL(call);
    array_span to, from;
    TRY(call_output(call, "out", out, &to));
    if (value.kind == FOIL_VALUE_ARRAY) {
        TRY(value_as_span(call, "value", value, to.type, &to.shape, &from));
        return run_move(call, &to, &from);
    }
    array_scalar scalar;
    TRY(scalar_from_value(call, "value", value, to.type, &scalar));
    return run_fill(call, &to, &scalar);
}

static foil_status take_part(array_call *call, const foil_array *part, const array_span *whole,
                             int axis, array_span *span) {
    TRY(call_input(call, "parts", part, span));
    TRY(call_converts(call, "parts", span->type, whole->type));
    if (span->shape.rank == whole->shape.rank - 1)
        span_insert_axis(span, axis, 1, 0);
    array_shape needed = whole->shape;
    needed.size[axis] = span->shape.size[axis];
    return call_has_shape(call, "parts", span, &needed);
}

/* The result has the highest of the parts' ranks, or one more if `axis` is just past that. */
static foil_status settle_joined(array_call *call, array_span *to, foil_array *const *parts,
                                 int64_t part_count, int axis) {
    DEMAND(call, part_count > 0, "`parts` is empty, so the result has no shape");
    array_span whole, part;
    TRY(call_input(call, "parts", parts[0], &whole));
    array_type type = whole.type;
    for (int64_t n = 1; n < part_count; n++) {
        TRY(call_input(call, "parts", parts[n], &part));
        whole = part.shape.rank > whole.shape.rank ? part : whole;
        type = type_is_number(type) && type_is_number(part.type) ? type_promote(type, part.type)
               : type_converts(type, part.type)                  ? part.type
                                                                 : type;
    }
    if (axis == whole.shape.rank)
        span_insert_axis(&whole, axis, 1, 0);
    TRY(call_axis(call, axis, whole.shape.rank, &axis));
    whole.type = type;
    array_shape shape = whole.shape;
    shape.size[axis] = 0;
    for (int64_t n = 0; n < part_count; n++) {
        TRY(take_part(call, parts[n], &whole, axis, &part));
        shape.size[axis] += smaller(part.shape.size[axis], INT64_MAX - shape.size[axis]);
    }
    return result_settle(call, to, type, &shape);
}

foil_status foil_concatenate(foil_array *out, foil_array *const *parts, int64_t part_count,
                             int axis) {
    ARRAY_CALL(call);
    array_span to, part;
    TRY(result_take(call, "out", out, &to));
    DEMAND(call, part_count >= 0 && (parts || part_count == 0),
           "`parts` does not match `part_count`");
    if (result_is_pending(&to))
        TRY(settle_joined(call, &to, parts, part_count, axis));
    TRY(call_axis(call, axis, to.shape.rank, &axis));
    array_shape joint = to.shape;
    joint.size[axis] = 0;
    bool overlaps = false;
    for (int64_t n = 0; n < part_count; n++) {
        TRY(take_part(call, parts[n], &to, axis, &part));
        joint.size[axis] += smaller(part.shape.size[axis], INT64_MAX - joint.size[axis]);
        overlaps |= span_overlaps(&to, &part);
    }
    TRY(call_has_shape(call, "out", &to, &joint));
    array_span whole = to;
    TRY(overlaps ? call_temporary(call, to.type, &to.shape, &whole) : FOIL_OK);
    for (int64_t n = 0, start = 0; n < part_count; start += part.shape.size[axis], n++) {
        TRY(take_part(call, parts[n], &to, axis, &part));
        array_span place = whole;
        span_slice(&place, axis, start, part.shape.size[axis], 1);
        TRY(run_move(call, &place, &part));
    }
    return result_finish(call, run_move(call, &to, &whole));
}

static foil_status check_list(array_call *call, const char *what, foil_indices list, int longest) {
    DEMAND(call, list.count >= 0 && list.count <= longest,
           "`%s` has %d entries, and the limit is %d", what, list.count, longest);
    return FOIL_OK;
}

/* A short list is for the last axes, as in broadcasting. */
static int64_t repeats_on(foil_indices list, int axis, int rank) {
    return axis < rank - list.count ? 1 : list.at[axis - (rank - list.count)];
}

foil_status foil_repeat(foil_array *out, const foil_array *array, foil_indices inner,
                        foil_indices outer) {
    ARRAY_CALL(call);
    array_span to, from;
    TRY(begin(call, out, array, &to, &from));
    TRY(check_list(call, "inner", inner, FOIL_MAX_RANK));
    TRY(check_list(call, "outer", outer, FOIL_MAX_RANK));
    while (from.shape.rank < larger(inner.count, outer.count))
        span_insert_axis(&from, 0, 1, 0);
    const int rank = from.shape.rank;
    array_shape repeated = from.shape, split = {.rank = 3 * rank};
    for (int axis = rank - 1; axis >= 0; axis--) {
        const int64_t each = repeats_on(inner, axis, rank), whole = repeats_on(outer, axis, rank);
        int64_t *size = &repeated.size[axis];
        split.size[3 * axis] = whole;
        split.size[(3 * axis) + 1] = *size;
        split.size[(3 * axis) + 2] = each;
        DEMAND(call,
               each >= 0 && whole >= 0 && !__builtin_mul_overflow(*size, each, size) &&
                   !__builtin_mul_overflow(*size, whole, size),
               "`inner` or `outer` is out of range on axis %d", axis);
        span_insert_axis(&from, axis + 1, 1, 0);
        span_insert_axis(&from, axis, 1, 0);
    }
    TRY(result_fit(call, &to, from.type, &repeated));
    if (span_count(&to) > 0)
        span_reshape(&to, &split);
    return result_finish(call, run_move(call, &to, &from));
}

foil_status foil_reverse(foil_array *out, const foil_array *array, foil_indices axes) {
    ARRAY_CALL(call);
    array_span to, from;
    axis_set reversed;
    TRY(begin(call, out, array, &to, &from));
    TRY(call_axes(call, axes, from.shape.rank, &reversed));
    TRY(result_fit(call, &to, from.type, &from.shape));
    for (int axis = 0; axis < from.shape.rank; axis++)
        if (has_axis(reversed, axis))
            span_slice(&from, axis, from.shape.size[axis] - 1, from.shape.size[axis], -1);
    return result_finish(call, run_move(call, &to, &from));
}

/* Cuts each axis from `axis` on in two, and swaps the halves. */
static foil_status rotate(array_call *call, const array_span *to, const array_span *from,
                          const foil_indices *shifts, int axis) {
    if (axis == shifts->count || span_count(to) == 0)
        return run_move(call, to, from);
    const int64_t length = to->shape.size[axis], remainder = shifts->at[axis] % length;
    const int64_t shift = remainder < 0 ? remainder + length : remainder;
    for (int wraps = 0; wraps < 2; wraps++) {
        array_span to_half = *to, from_half = *from;
        const int64_t count = wraps ? shift : length - shift;
        span_slice(&to_half, axis, wraps ? 0 : shift, count, 1);
        span_slice(&from_half, axis, wraps ? length - shift : 0, count, 1);
        TRY(rotate(call, &to_half, &from_half, shifts, axis + 1));
    }
    return FOIL_OK;
}

foil_status foil_circshift(foil_array *out, const foil_array *array, foil_indices shifts) {
    ARRAY_CALL(call);
    array_span to, from;
    TRY(begin(call, out, array, &to, &from));
    TRY(check_list(call, "shifts", shifts, from.shape.rank));
    TRY(result_fit(call, &to, from.type, &from.shape));
    TRY(span_overlaps(&to, &from) ? make_copy(call, &from, from.type) : FOIL_OK);
    return result_finish(call, rotate(call, &to, &from, &shifts, 0));
}

foil_status foil_transpose(foil_array *out, const foil_array *array) {
    ARRAY_CALL(call);
    array_span to, from;
    TRY(begin(call, out, array, &to, &from));
    for (int axis = from.shape.rank - 2; axis >= 0; axis--)
        span_move_last(&from, 1U << axis);
    TRY(result_fit(call, &to, from.type, &from.shape));
    return result_finish(call, run_move(call, &to, &from));
}
