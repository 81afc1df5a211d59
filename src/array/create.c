#include "array/create.h"
#include "array/run.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

foil_status convert_on_host(array_call *call, npy_array *numbers, array_type type,
                            const char *what) {
    array_type from = type_from_npy(numbers->type);
    DEMAND(call, type_is_number(type), "`type` is %s, which is no number type", type->name);
    DEMAND(call, from->kind != FOIL_KIND_COMPLEX || type->kind == FOIL_KIND_COMPLEX,
           "`%s` is complex, which does not convert to %s", what, type->name);
    npy_error why;
    errno = 0;
    if (npy_convert(numbers, type_to_npy(type), what, &why))
        return FOIL_OK;
    const foil_status status = errno == ENOMEM ? FOIL_ERROR_MEMORY : FOIL_ERROR_INVALID;
    return call_fail(call, status, "%s", why.text);
}

static foil_status write_converted(array_call *call, const array_span *to, const void *data,
                                   foil_type data_type) {
    array_type from = foil_type_get_info(data_type);
    DEMAND(call, from && type_is_number(from), "`data_type` is no number type");
    const int64_t count = span_count(to);
    npy_array host = {.type = type_to_npy(from),
                      .item_size = (size_t)from->size,
                      .rank = 1,
                      .shape = {count},
                      .count = count,
                      .data = malloc((size_t)larger(count * from->size, 1))};
    if (!host.data)
        return core_out_of_memory();
    memcpy(host.data, data, (size_t)(count * from->size));
    foil_status status = convert_on_host(call, &host, to->type, "data");
    if (status == FOIL_OK)
        status = run_write(call, to, host.data);
    npy_free(&host);
    return status;
}

foil_status array_create(array_call *call, foil_device *device, const foil_array_desc *desc,
                         foil_array **array) {
    CLEAR_RESULT(call, array);
    TRY(call_device(call, device));
    CHECK_DESC(call, desc);
    array_type type;
    array_shape shape;
    TRY(call_element_type(call, "type", desc->type, &type));
    TRY(call_shape(call, "shape", desc->shape, &shape));
    TRY(array_allocate(call, type, &shape, desc->storage, desc->label, array));
    if (!desc->data)
        return FOIL_OK;
    const array_span *span = &(*array)->span;
    return array_keep_if(desc->data_type && desc->data_type != desc->type
                             ? write_converted(call, span, desc->data, desc->data_type)
                             : run_write(call, span, desc->data),
                         array);
}

foil_status foil_array_create_with(foil_device *device, const foil_array_desc *desc,
                                   foil_array **array) {
    ARRAY_CALL(call);
    return array_create(call, device, desc, array);
}

static foil_status create_plain(array_call *call, foil_device *device, foil_type type,
                                foil_shape shape, foil_array **array) {
    return array_create(call, device, &(foil_array_desc){.type = type, .shape = shape}, array);
}

foil_status foil_array_create(foil_device *device, foil_type type, foil_shape shape,
                              foil_array **array) {
    ARRAY_CALL(call);
    return create_plain(call, device, type, shape, array);
}

static foil_status create_from_data(array_call *call, foil_device *device,
                                    const foil_array_desc *desc, foil_array **array) {
    TRY(array_create(call, device, desc, array));
    if (!desc->data && foil_array_count(*array) > 0)
        return array_keep_if(call_fail(call, FOIL_ERROR_INVALID, "`data` is NULL"), array);
    return FOIL_OK;
}

foil_status foil_array_from_host(foil_device *device, foil_type type, foil_shape shape,
                                 const void *data, foil_array **array) {
    ARRAY_CALL(call);
    const foil_array_desc desc = {.type = type, .shape = shape, .data = data};
    return create_from_data(call, device, &desc, array);
}

foil_status foil_array_from_doubles(foil_device *device, foil_type type, foil_shape shape,
                                    const double *data, foil_array **array) {
    ARRAY_CALL(call);
    const foil_array_desc desc = {
        .type = type, .shape = shape, .data = data, .data_type = FOIL_F64};
    return create_from_data(call, device, &desc, array);
}

static foil_status fill_with(array_call *call, const array_span *span, foil_value value) {
    array_scalar scalar;
    TRY(scalar_from_value(call, "value", value, span->type, &scalar));
    return run_fill(call, span, &scalar);
}

static foil_status create_full(array_call *call, foil_device *device, foil_type type,
                               foil_shape shape, foil_value value, foil_array **array) {
    TRY(create_plain(call, device, type, shape, array));
    return array_keep_if(fill_with(call, &(*array)->span, value), array);
}

foil_status foil_array_zeros(foil_device *device, foil_type type, foil_shape shape,
                             foil_array **array) {
    ARRAY_CALL(call);
    TRY(create_plain(call, device, type, shape, array));
    foil_buffer *buffer = (*array)->span.buffer;
    return array_keep_if(type_is_union((*array)->span.type)
                             ? fill_with(call, &(*array)->span, FOIL_VALUE(0))
                             : foil_buffer_fill(buffer, 0, foil_buffer_length(buffer), 0, NULL),
                         array);
}

foil_status foil_array_ones(foil_device *device, foil_type type, foil_shape shape,
                            foil_array **array) {
    ARRAY_CALL(call);
    return create_full(call, device, type, shape, FOIL_VALUE(1), array);
}

foil_status foil_array_full(foil_device *device, foil_type type, foil_shape shape, foil_value value,
                            foil_array **array) {
    ARRAY_CALL(call);
    return create_full(call, device, type, shape, value, array);
}

foil_status foil_array_identity(foil_device *device, foil_type type, int64_t rows, int64_t columns,
                                foil_array **array) {
    ARRAY_CALL(call);
    TRY(create_full(call, device, type, FOIL_SHAPE(rows, columns), FOIL_VALUE(0), array));
    array_span diagonal = (*array)->span;
    diagonal.shape = *VECTOR_SHAPE(smaller(rows, columns));
    diagonal.stride[0]++;
    return array_keep_if(fill_with(call, &diagonal, FOIL_VALUE(1)), array);
}

/* Each number is split in two floats, so that the sum is about as good as one made in double. */
static foil_status fill_steps(array_call *call, const array_span *span, double start, double step) {
    const double start_high = number_round(start, NUMBER_FLOAT);
    const double step_high = number_round(step, NUMBER_FLOAT);
    const walk_recipe recipe = {
        .kernel = "foil_range",
        .term = "fma(float(n), step, start) + fma(float(n), step_low, start_low)"};
    return run_map(call, recipe, span,
                   OPERANDS(operand_index("n", &span->shape, 1, 1),
                            operand_float("start", start_high), operand_float("step", step_high),
                            operand_float("start_low", start - start_high),
                            operand_float("step_low", step - step_high)));
}

static __int128_t exact_value(host_number number) {
    return number.is_negative ? -(__int128_t)number.magnitude : number.magnitude;
}

static foil_status integer_range(array_call *call, array_type type, const host_number bounds[3],
                                 foil_array **array) {
    DEMAND(call, bounds[0].is_integer && bounds[1].is_integer && bounds[2].is_integer,
           "`start`, `stop` and `step` must be integers for %s", type->name);
    const __int128_t start = exact_value(bounds[0]), step = exact_value(bounds[2]);
    const __int128_t distance = exact_value(bounds[1]) - start;
    const __int128_t steps = (distance + step + (step > 0 ? -1 : 1)) / step;
    DEMAND(call, steps <= INT64_MAX, "the range has more than 2^63 elements");
    const int64_t count = steps > 0 ? (int64_t)steps : 0;
    for (int end = 0; end < 2 && count > 0; end++) {
        const __int128_t value = start + (end * (count - 1) * step);
        array_scalar unused;
        TRY(scalar_from_value(call, end ? "stop" : "start",
                              foil_value_integer(value < 0 ? FOIL_I64 : FOIL_U64, (int64_t)value),
                              type, &unused));
    }
    TRY(array_allocate(call, type, VECTOR_SHAPE(count), FOIL_STORAGE_DEFAULT, NULL, array));
    array_span bits = (*array)->span;
    bits.type = type_unsigned(type->size);
    const walk_recipe recipe = {.kernel = "foil_range",
                                .term = "ulong(start) + ulong(n) * ulong(step)"};
    return run_map(call, recipe, &bits,
                   OPERANDS(operand_index("n", &bits.shape, 1, 1),
                            operand_long("start", (int64_t)start),
                            operand_long("step", (int64_t)step)));
}

foil_status foil_array_range(foil_device *device, foil_type type, foil_value start, foil_value stop,
                             foil_value step, foil_array **array) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, array);
    TRY(call_device(call, device));
    array_type element;
    TRY(call_element_type(call, "type", type, &element));
    DEMAND(call, type_is_number(element), "`type` is %s, which is no number", element->name);
    const foil_value values[] = {start, stop, step};
    static const char *const names[] = {"start", "stop", "step"};
    host_number bounds[3];
    for (int i = 0; i < 3; i++) {
        TRY(number_from_value(call, names[i], values[i], &bounds[i]));
        DEMAND(call, isfinite(bounds[i].real) && bounds[i].imaginary == 0,
               "`%s` must be real and finite", names[i]);
    }
    DEMAND(call, bounds[2].real != 0, "`step` is 0");
    if (!type_is_inexact(element))
        return array_keep_if(integer_range(call, element, bounds, array), array);
    const double count = fmax(ceil((bounds[1].real - bounds[0].real) / bounds[2].real), 0);
    DEMAND(call, count < 0x1p63, "the range has more than 2^63 elements");
    TRY(create_plain(call, device, type, FOIL_SHAPE((int64_t)count), array));
    return array_keep_if(fill_steps(call, &(*array)->span, bounds[0].real, bounds[2].real), array);
}

static foil_status fill_evenly(array_call *call, array_span span, double first, double last) {
    DEMAND(call, type_is_inexact(span.type), "`type` is %s, which is no float", span.type->name);
    DEMAND(call, isfinite(first) && isfinite(last), "`first` and `last` must be finite");
    const int64_t steps = span_count(&span) - 1;
    if (steps <= 0)
        return fill_with(call, &span, FOIL_VALUE(first));
    TRY(fill_steps(call, &span, first, (last - first) / (double)steps));
    span_select(&span, 0, steps);
    return fill_with(call, &span, FOIL_VALUE(last));
}

foil_status foil_array_linspace(foil_device *device, foil_type type, double first, double last,
                                int64_t count, foil_array **array) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, array);
    DEMAND(call, count >= 0, "`count` is negative");
    TRY(create_plain(call, device, type, FOIL_SHAPE(count), array));
    return array_keep_if(fill_evenly(call, (*array)->span, first, last), array);
}
