/* Gathers and scatters. They move words, so one kernel serves every type of a size. */
#include "array/gather.h"
#include "array/run.h"
#include "array/workspace.h"

#include <foil/copy.h>

array_shape spliced(const array_shape *shape, int axis, const array_shape *inserted) {
    array_shape result = {0};
    for (int own = 0; own < shape->rank; own++)
        for (int i = 0; i < (own == axis ? inserted->rank : 1); i++)
            result.size[result.rank++] = own == axis ? inserted->size[i] : shape->size[own];
    return result;
}

indexing index_into(const array_span *indexed, int axis, const array_span *positions,
                    bool is_written) {
    indexing found = {.base = operand_index("base", SCALAR_SHAPE, 0, 0),
                      .position = operand_array("position", positions),
                      .stride = operand_long("stride", indexed->stride[axis])};
    int64_t lowest, highest;
    span_reach(indexed, &lowest, &highest);
    array_span memory = *indexed;
    span_advance(&memory, lowest);
    memory.shape = *VECTOR_SHAPE(highest - lowest + 1);
    memory.stride[0] = 1;
    found.memory = operand_view("memory", &memory, is_written);

    array_span *base = &found.base.span;
    base->offset = -lowest;
    for (int own = 0; own < indexed->shape.rank; own++) {
        for (int i = 0; i < (own == axis ? positions->shape.rank : 1); i++) {
            span_insert_axis(base, base->shape.rank, own == axis ? 1 : indexed->shape.size[own],
                             own == axis ? 0 : indexed->stride[own]);
        }
        if (own > axis)
            span_insert_axis(&found.position.span, found.position.span.shape.rank, 1, 0);
    }
    return found;
}

foil_status run_gather(array_call *call, const array_span *out, const array_span *from, int axis,
                       const array_span *positions) {
    if (span_count(out) == 0)
        return FOIL_OK;
    if (out->type != from->type || span_overlaps(out, from) || span_overlaps(out, positions)) {
        array_span gathered;
        TRY(call_temporary(call, from->type, &out->shape, &gathered));
        TRY(run_gather(call, &gathered, from, axis, positions));
        return run_move(call, out, &gathered);
    }
    const walk_recipe recipe = {.kernel = "foil_gather",
                                .term = "memory.load(base + position * stride)"};
    span_plane planes[2];
    for (int n = 0, count = span_planes(out, from, planes); n < count; n++) {
        const indexing source = index_into(&planes[n].from, axis, positions, false);
        TRY(run_map(call, recipe, &planes[n].to,
                    OPERANDS(source.memory, source.base, source.position, source.stride)));
    }
    return FOIL_OK;
}

/* Replaces each position that a later one repeats with -1. `positions` is a dense temporary. */
static foil_status drop_overwritten(array_call *call, const array_span *positions, int64_t length) {
    if (span_count(positions) > UINT32_MAX)
        return call_fail(call, FOIL_ERROR_UNSUPPORTED, "`indices` has more than 2^32 elements");
    /* Only the entries that the positions name are touched, so this costs nothing for the rest. */
    static const walk_recipe recipe = {
        .kernel = "foil_find_last_writers",
        .term =
            "const long position = positions.load(n);"
            "auto last = reinterpret_cast<device atomic_uint *>(&writers(position));"
            "if (pass == 0) atomic_store_explicit(last, 0, memory_order_relaxed);"
            "else if (pass == 1) atomic_fetch_max_explicit(last, uint(n), memory_order_relaxed);"
            "else if (writers.load(position) != uint(n)) positions(n) = -1;"};
    array_span writers,
        flat = span_dense(positions->buffer, TYPE(I64), VECTOR_SHAPE(span_count(positions)));
    TRY(call_temporary(call, TYPE(U32), VECTOR_SHAPE(length), &writers));
    for (int pass = 0; pass < 3; pass++) {
        TRY(run_loop(call, &recipe, &flat.shape, 1,
                     OPERANDS(operand_view("writers", &writers, true),
                              operand_view("positions", &flat, true),
                              operand_index("n", &flat.shape, 1, 1), operand_long("pass", pass))));
    }
    return FOIL_OK;
}

/* The positions are distinct, apart from any that are -1. `values` broadcasts. */
static foil_status run_scatter(array_call *call, const array_span *out, int axis,
                               const array_span *positions, array_span values) {
    const array_shape shape = spliced(&out->shape, axis, &positions->shape);
    if (shape_count(&shape) == 0)
        return FOIL_OK;
    if (values.type != out->type || span_overlaps(out, &values))
        TRY(make_copy(call, &values, out->type));
    span_broadcast(&values, &shape);
    static const walk_recipe recipe = {
        .kernel = "foil_scatter",
        .term = "if (position >= 0) memory(base + position * stride) = value;"};
    span_plane planes[2];
    for (int n = 0, count = span_planes(out, &values, planes); n < count; n++) {
        const indexing target = index_into(&planes[n].to, axis, positions, true);
        TRY(run_loop(call, &recipe, &planes[n].from.shape, 1,
                     OPERANDS(target.memory, target.base, target.position, target.stride,
                              operand_array("value", &planes[n].from))));
    }
    return FOIL_OK;
}

foil_status take_integers(array_call *call, const char *what, const foil_array *array,
                          bool may_be_empty, array_span *span) {
    TRY(call_input(call, what, array, span));
    array_type number = may_be_empty ? type_as_number(span->type) : span->type;
    DEMAND(call, number && type_is_integer(number), "`%s` is %s, which is no integer type", what,
           span->type->name);
    return FOIL_OK;
}

foil_status check_indices(array_call *call, const char *what, const array_span *indices,
                          int64_t length, int64_t *needed) {
    /* A negative index is large as an unsigned one, so the largest is bad if any is. Adding 1,
     * short of a wrap, leaves 0 for empty members. */
    static const char *const term =
        "foil::arrays::is_empty(in0) ? 0ul : addsat(ulong(foil::arrays::number_or(in0, 0l)), 1ul)";
    uint64_t end = 0, largest;
    const array_operand input = operand_array(NULL, indices);
    if (span_count(indices) > 0)
        TRY(run_extreme_to_host(call, FOIL_FOLD_MAX, term, input, TYPE(U64), &end));
    if (needed)
        *needed = (int64_t)end;
    if (end <= (uint64_t)length)
        return FOIL_OK;
    TRY(run_extreme_to_host(call, FOIL_FOLD_MAX, "foil::arrays::number_or(in0, 0l)", input,
                            TYPE(U64), &largest));
    const bool is_negative =
        type_as_number(indices->type)->kind == FOIL_KIND_SIGNED && (int64_t)largest < 0;
    DEMAND(call, !is_negative || length < INT64_MAX, "`%s` has %" PRId64 ", which is negative",
           what, (int64_t)largest);
    return call_fail(call, FOIL_ERROR_INVALID,
                     "`%s` has %s%" PRIu64 ", which is out of range for length %" PRId64, what,
                     is_negative ? "-" : "", is_negative ? 0 - largest : largest, length);
}

/* Waits. Gives the indices as a temporary of int64. */
static foil_status take_indices(array_call *call, const foil_array *indices, int64_t length,
                                array_span *positions) {
    TRY(take_integers(call, "indices", indices, false, positions));
    TRY(check_indices(call, "indices", positions, length, NULL));
    return make_copy(call, positions, TYPE(I64));
}

foil_status join_leading(array_call *call, array_span *span, int count) {
    const array_shape leading = shape_subset(&span->shape, all_axes(count));
    array_span joined = {.shape = shape_subset(&span->shape, ~all_axes(count))};
    span_insert_axis(&joined, 0, shape_count(&leading), 0);
    if (!span_reshape(span, &joined.shape)) {
        TRY(make_copy(call, span, span->type));
        span_reshape(span, &joined.shape);
    }
    return FOIL_OK;
}

/* Puts back what join_leading gave, which costs nothing if that was no copy. */
static foil_status store_joined(array_call *call, const array_span *out, array_span joined) {
    if (joined.buffer == out->buffer)
        return FOIL_OK;
    span_reshape(&joined, &out->shape);
    return run_move(call, out, &joined);
}

static foil_status take_axis(array_call *call, array_span *span, int *axis) {
    if (*axis != FOIL_FLAT)
        return call_axis(call, *axis, span->shape.rank, axis);
    *axis = 0;
    return join_leading(call, span, span->shape.rank);
}

foil_status foil_gather(foil_array *out, const foil_array *array, int axis,
                        const foil_array *indices) {
    ARRAY_CALL(call);
    array_span to, from, positions;
    TRY(result_take(call, "out", out, &to));
    TRY(call_input(call, "array", array, &from));
    TRY(take_axis(call, &from, &axis));
    TRY(take_indices(call, indices, from.shape.size[axis], &positions));
    const array_shape shape = spliced(&from.shape, axis, &positions.shape);
    TRY(result_fit(call, &to, from.type, &shape));
    return result_finish(call, run_gather(call, &to, &from, axis, &positions));
}

foil_status foil_scatter(foil_array *out, int axis, const foil_array *indices, foil_value values) {
    ARRAY_CALL(call);
    array_span to, positions, source;
    TRY(call_output(call, "out", out, &to));
    array_span target = to;
    TRY(take_axis(call, &target, &axis));
    TRY(take_indices(call, indices, target.shape.size[axis], &positions));
    const array_shape shape = spliced(&target.shape, axis, &positions.shape);
    TRY(value_as_span(call, "values", values, to.type, &shape, &source));
    TRY(drop_overwritten(call, &positions, target.shape.size[axis]));
    TRY(run_scatter(call, &target, axis, &positions, source));
    return store_joined(call, &to, target);
}

/* Joins the masked axes of `span`, and finds where the mask is true. */
static foil_status apply_mask(array_call *call, const foil_array *mask, array_span *span,
                              array_span *positions) {
    array_span flags;
    TRY(call_input(call, "mask", mask, &flags));
    DEMAND(call, flags.type == TYPE(BOOL), "`mask` is %s, and not bool", flags.type->name);
    const array_shape leading = shape_subset(&span->shape, all_axes(flags.shape.rank));
    TRY(call_has_shape(call, "mask", &flags, &leading));
    DEMAND(call, flags.shape.rank > 0 || span->shape.rank < FOIL_MAX_RANK,
           "`mask` would add a ninth axis");
    TRY(join_leading(call, span, flags.shape.rank));
    return run_findall(call, (walk_recipe){.term = "in0"}, &flags.shape,
                       OPERANDS(operand_array(NULL, &flags)), positions);
}

foil_status foil_gather_mask(const foil_array *array, const foil_array *mask,
                             foil_array **selected) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, selected);
    array_span from, positions;
    TRY(call_input(call, "array", array, &from));
    TRY(apply_mask(call, mask, &from, &positions));
    const array_shape shape = spliced(&from.shape, 0, &positions.shape);
    TRY(scope_allocate(call, from.type, &shape, foil_array_storage(array), selected));
    return array_keep_if(run_gather(call, &(*selected)->span, &from, 0, &positions), selected);
}

foil_status foil_scatter_mask(foil_array *out, const foil_array *mask, foil_value values) {
    ARRAY_CALL(call);
    array_span to, source, positions;
    TRY(call_output(call, "out", out, &to));
    array_span target = to;
    TRY(apply_mask(call, mask, &target, &positions));
    const array_shape shape = spliced(&target.shape, 0, &positions.shape);
    TRY(value_as_span(call, "values", values, to.type, &shape, &source));
    TRY(run_scatter(call, &target, 0, &positions, source));
    return store_joined(call, &to, target);
}
