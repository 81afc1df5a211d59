/* Scalars on the host. Every supported host is little-endian, as Metal is. */
#include "array/run.h"

#include <math.h>
#include <string.h>

array_scalar scalar_from_bits(array_type type, uint64_t bits) {
    return (array_scalar){.type = type, .size = smaller(type->size, sizeof bits), .inside = bits};
}

void scalar_store(const array_scalar *scalar, void *element) {
    memset(element, 0, (size_t)scalar->type->size);
    memcpy(element, scalar->outside ? scalar->outside : &scalar->inside, (size_t)scalar->size);
    if (type_is_union(scalar->type))
        ((uint8_t *)element)[scalar->type->size] = (uint8_t)scalar->selector;
}

int64_t scalar_kernel_size(array_type type) {
    /* A foil::variant keeps its payload in words of up to 8 bytes. */
    return larger(type->size, 1) + (type_is_union(type) ? smaller(type->alignment, 8) : 0);
}

void scalar_store_for_kernel(const array_scalar *scalar, void *zeroed) {
    const bool has_no_payload = type_is_union(scalar->type) && scalar->type->size == 0;
    scalar_store(scalar, (char *)zeroed + has_no_payload);
}

static host_number integer_number(uint64_t bits, bool is_signed) {
    const bool is_negative = is_signed && (int64_t)bits < 0;
    return (host_number){.real = is_negative ? (double)(int64_t)bits : (double)bits,
                         .is_integer = true,
                         .is_negative = is_negative,
                         .magnitude = is_negative ? 0 - bits : bits};
}

static host_number complex_number(double real, double imaginary) {
    const bool is_integer = imaginary == 0 && fabs(real) < 0x1p64 && real == trunc(real);
    return (host_number){real, imaginary, is_integer, real < 0,
                         is_integer ? (uint64_t)fabs(real) : 0};
}

host_number number_load(array_type type, const void *element) {
    const size_t size = (size_t)type_part(type)->size;
    uint64_t real = 0, imaginary = 0;
    memcpy(&real, element, size);
    if (type->kind == FOIL_KIND_COMPLEX)
        memcpy(&imaginary, (const char *)element + size, size);
    if (type_is_inexact(type)) {
        return complex_number(number_decode(real, type_format(type)),
                              number_decode(imaginary, type_format(type)));
    }
    const uint64_t sign = type->kind == FOIL_KIND_SIGNED ? UINT64_C(1) << ((8 * size) - 1) : 0;
    return integer_number((real ^ sign) - sign, sign != 0);
}

foil_status value_type(array_call *call, const char *what, foil_value value, array_type *type) {
    DEMAND(call, value.kind != FOIL_VALUE_NONE, "`%s` is not given", what);
    DEMAND(call, value.kind >= FOIL_VALUE_INTEGER && value.kind <= FOIL_VALUE_ELEMENT,
           "`%s` must be a scalar", what);
    *type = foil_type_get_info(value.type);
    DEMAND(call, *type, "`%s` has the type %d, which is no type", what, (int)value.type);
    if (value.kind == FOIL_VALUE_ELEMENT) {
        DEMAND(call, value.as.element || type_bytes(*type) == 0, "`%s` points at NULL", what);
        return FOIL_OK;
    }
    DEMAND(call, type_is_number(*type), "`%s` is a number, but its type is %s", what,
           (*type)->name);
    return FOIL_OK;
}

static foil_status take_rank_0(array_call *call, const char *what, const foil_array *array,
                               array_span *span) {
    TRY(call_input(call, what, array, span));
    DEMAND(call, span->shape.rank == 0, "`%s` has shape %s, but must be a scalar", what,
           SHAPE_TEXT(&span->shape));
    return FOIL_OK;
}

static foil_status number_from_array(array_call *call, const char *what, const foil_array *array,
                                     host_number *number) {
    array_span span;
    uint64_t element;
    TRY(take_rank_0(call, what, array, &span));
    DEMAND(call, type_is_number(span.type), "`%s` is %s, which is no number", what,
           span.type->name);
    TRY(run_read(call, &span, &element));
    *number = number_load(span.type, &element);
    return FOIL_OK;
}

/* Always a copy, so that no output can spoil it. */
static foil_status scalar_from_array(array_call *call, const char *what, const foil_array *array,
                                     array_type type, array_scalar *scalar) {
    array_span span;
    TRY(take_rank_0(call, what, array, &span));
    TRY(call_converts(call, what, span.type, type));
    DEMAND(call, !type_is_inexact(span.type) || type->kind >= FOIL_KIND_FLOAT,
           "`%s` is %s, which %s may not hold", what, span.type->name, type->name);
    TRY(make_copy(call, &span, type));
    *scalar = (array_scalar){.type = type, .buffer = span.buffer};
    return FOIL_OK;
}

foil_status number_from_value(array_call *call, const char *what, foil_value value,
                              host_number *number) {
    if (value.kind == FOIL_VALUE_ARRAY)
        return number_from_array(call, what, value.as.array, number);
    array_type type;
    TRY(value_type(call, what, value, &type));
    DEMAND(call, type_is_number(type), "`%s` is %s, which is no number", what, type->name);
    if (value.kind == FOIL_VALUE_ELEMENT)
        *number = number_load(type, value.as.element);
    else if (value.kind == FOIL_VALUE_REAL)
        *number = complex_number(number_round(value.as.real, type_format(type)), 0);
    else
        *number = integer_number((uint64_t)value.as.integer, value.type != FOIL_U64);
    return FOIL_OK;
}

static bool integer_fits(host_number number, array_type type) {
    const int bits = type->kind == FOIL_KIND_BOOL ? 1 : (int)(8 * type->size);
    const bool is_signed = type->kind == FOIL_KIND_SIGNED;
    const uint64_t most = UINT64_MAX >> (64 - bits + is_signed);
    return number.is_integer && (number.is_negative ? is_signed && number.magnitude - 1 <= most
                                                    : number.magnitude <= most);
}

static foil_status number_scalar(array_call *call, const char *what, foil_value value,
                                 array_type type, array_scalar *scalar) {
    host_number number;
    TRY(number_from_value(call, what, value, &number));
    DEMAND(call, number.imaginary == 0 || type->kind == FOIL_KIND_COMPLEX,
           "`%s` is complex, and %s is not", what, type->name);
    if (type_is_inexact(type)) {
        const uint64_t imaginary = number_encode(number.imaginary, type_format(type));
        const uint64_t high = type->kind == FOIL_KIND_COMPLEX ? imaginary << (4 * type->size) : 0;
        *scalar = scalar_from_bits(type, number_encode(number.real, type_format(type)) | high);
        return FOIL_OK;
    }
    char text[NUMBER_TEXT_SIZE];
    DEMAND(call, integer_fits(number, type), "`%s` is %s, which %s cannot hold", what,
           number_print(number.real, NUMBER_DOUBLE, text), type->name);
    *scalar = scalar_from_bits(type, number.is_negative ? 0 - number.magnitude : number.magnitude);
    return FOIL_OK;
}

/* The member of its own type. A number otherwise takes the only number of its kind, or of all. */
static int member_for(array_type type, array_type given) {
    int selector = type_selector(type, given);
    for (int any_kind = 0; any_kind < 2 && selector < 0 && type_is_number(given); any_kind++) {
        int matches = 0, match = -1;
        for (int candidate = 0; candidate < type->member_count; candidate++) {
            array_type member = type_member(type, candidate);
            if (type_is_number(member) &&
                (any_kind || type_is_inexact(member) == type_is_inexact(given))) {
                matches++;
                match = candidate;
            }
        }
        selector = matches == 1 ? match : -1;
    }
    return selector;
}

foil_status scalar_from_value(array_call *call, const char *what, foil_value value, array_type type,
                              array_scalar *scalar) {
    if (value.kind == FOIL_VALUE_ARRAY)
        return scalar_from_array(call, what, value.as.array, type, scalar);
    array_type given;
    TRY(value_type(call, what, value, &given));
    if (type_is_union(given) && type_is_union(type)) {
        const int selector = ((const uint8_t *)value.as.element)[given->size];
        DEMAND(call, selector < given->member_count, "`%s` has selector %d, which %s lacks", what,
               selector, given->name);
        value.type = given->members[selector];
        return scalar_from_value(call, what, value, type, scalar);
    }
    if (type_is_union(type)) {
        const int selector = member_for(type, given);
        DEMAND(call, selector >= 0, "`%s` is %s, which is no member of %s", what, given->name,
               type->name);
        TRY(scalar_from_value(call, what, value, type_member(type, selector), scalar));
        scalar->type = type;
        scalar->selector = selector;
        return FOIL_OK;
    }
    if (given == type && value.kind == FOIL_VALUE_ELEMENT) {
        *scalar = (array_scalar){.type = type, .size = type->size, .outside = value.as.element};
        return FOIL_OK;
    }
    DEMAND(call, type_is_number(type), "`%s` is %s, but must be %s", what, given->name, type->name);
    return number_scalar(call, what, value, type, scalar);
}
