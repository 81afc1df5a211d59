/* Copying, converting and filling, on the device and to and from the host. */
#include "array/run.h"

#include <stdlib.h>

static const walk_recipe copy_recipe = {.kernel = "foil_copy", .term = "in0"};

static foil_status move_plane(array_call *call, const span_plane *plane) {
    const array_span *to = &plane->to, *from = &plane->from;
    if (shape_equal(&to->shape, &from->shape) && span_is_dense(to) && span_is_dense(from)) {
        return foil_buffer_copy(to->buffer, to->offset, from->buffer, from->offset,
                                span_count(to) * to->type->size, NULL);
    }
    return run_map(call, copy_recipe, to, OPERANDS(operand_array(NULL, from)));
}

foil_status run_move(array_call *call, const array_span *to, const array_span *from) {
    if (span_count(to) == 0 || (to->type == from->type && span_same_places(to, from)))
        return FOIL_OK;
    if (to->type != from->type)
        return run_map(call, copy_recipe, to, OPERANDS(operand_array(NULL, from)));
    array_span source = *from;
    if (span_overlaps(to, from))
        TRY(make_copy(call, &source, source.type));
    span_plane planes[2];
    for (int n = 0, count = span_planes(to, &source, planes); n < count; n++)
        TRY(move_plane(call, &planes[n]));
    return FOIL_OK;
}

static foil_status fill_words(array_call *call, const array_span *to, uint64_t bits) {
    const uint64_t mask = UINT64_MAX >> (64 - (8 * to->type->size));
    if (span_is_dense(to) && ((bits ^ ((bits & 0xff) * (UINT64_MAX / 0xff))) & mask) == 0) {
        return foil_buffer_fill(to->buffer, to->offset, span_count(to) * to->type->size,
                                (uint8_t)bits, NULL);
    }
    return run_map(call, (walk_recipe){.kernel = "foil_fill", .term = "in0"}, to,
                   OPERANDS(operand_scalar(NULL, scalar_from_bits(to->type, bits))));
}

foil_status run_write_scalar(array_call *call, const array_span *to, const array_scalar *value) {
    if (value->buffer)
        return run_fill(call, to, value);
    void *element = malloc((size_t)type_bytes(value->type));
    if (!element)
        return core_out_of_memory();
    scalar_store(value, element);
    const foil_status status = run_write(call, to, element);
    free(element);
    return status;
}

foil_status run_fill(array_call *call, const array_span *to, const array_scalar *value) {
    const int64_t size = to->type->size;
    if (span_count(to) == 0)
        return FOIL_OK;
    if (value->buffer) {
        const array_span element = span_dense(value->buffer, value->type, SCALAR_SHAPE);
        return run_move(call, to, &element);
    }
    if (size > 8 || (size & (size - 1)) != 0) {
        array_span element;
        TRY(call_temporary(call, to->type, SCALAR_SHAPE, &element));
        TRY(run_write_scalar(call, &element, value));
        return run_move(call, to, &element);
    }
    if (size > 0) {
        uint64_t element[2] = {0};
        scalar_store(value, element);
        const array_span words = span_field(to, type_unsigned(size), 0, 1);
        TRY(fill_words(call, &words, element[0]));
    }
    const array_span selectors = span_selectors(to);
    return type_is_union(to->type) ? fill_words(call, &selectors, (uint64_t)value->selector)
                                   : FOIL_OK;
}

foil_status make_copy(array_call *call, array_span *span, array_type type) {
    const array_span original = *span;
    TRY(call_temporary(call, type, &original.shape, span));
    return run_move(call, span, &original);
}

foil_status make_dense(array_call *call, array_span *span, array_type type) {
    return span_is_plain(span, type) ? FOIL_OK : make_copy(call, span, type);
}

foil_status dense_target(array_call *call, const array_span *out, array_type type,
                         array_span *target) {
    *target = *out;
    return span_is_plain(out, type) ? FOIL_OK : call_temporary(call, type, &out->shape, target);
}

foil_status value_as_span(array_call *call, const char *what, foil_value value, array_type type,
                          const array_shape *shape, array_span *span) {
    if (value.kind != FOIL_VALUE_ARRAY) {
        array_scalar scalar;
        TRY(scalar_from_value(call, what, value, type, &scalar));
        TRY(call_temporary(call, type, SCALAR_SHAPE, span));
        return run_fill(call, span, &scalar);
    }
    TRY(call_broadcasts(call, what, value.as.array, shape, span));
    return call_converts(call, what, span->type, type);
}

foil_status run_read(array_call *call, const array_span *from, void *data) {
    const int64_t count = span_count(from), payload = count * from->type->size;
    if (count == 0)
        return foil_buffer_wait(from->buffer);
    array_span dense = *from;
    if (!span_is_dense(from))
        TRY(make_copy(call, &dense, dense.type));
    foil_status status = FOIL_OK;
    if (payload > 0)
        status = foil_buffer_read(dense.buffer, dense.offset, data, payload, NULL);
    if (type_is_union(from->type) && (status == FOIL_OK || status == FOIL_ERROR_FAULT))
        TRY(foil_buffer_read(dense.buffer, dense.maxsize, (char *)data + payload, count, NULL));
    return status;
}

foil_status run_write(array_call *call, const array_span *to, const void *data) {
    const int64_t count = span_count(to), payload = count * to->type->size;
    const uint8_t *selectors = (const uint8_t *)data + payload;
    for (int64_t i = 0; type_is_union(to->type) && i < count; i++) {
        DEMAND(call, selectors[i] < to->type->member_count,
               "element %" PRId64 " of `data` has selector %d, which %s lacks", i, selectors[i],
               to->type->name);
    }
    array_span dense = *to;
    if (!span_is_dense(to))
        TRY(call_temporary(call, to->type, &to->shape, &dense));
    if (payload > 0)
        TRY(foil_buffer_write(dense.buffer, dense.offset, data, payload, NULL));
    if (type_is_union(to->type) && count > 0)
        TRY(foil_buffer_write(dense.buffer, dense.maxsize, selectors, count, NULL));
    return run_move(call, to, &dense);
}
