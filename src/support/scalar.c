#include "support/scalar.h"

#include "support/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { RANDOM_INTEGER_LIMIT = 100 };

static const struct {
    npy_type npy;
    bool is_signed;
    int precision; /* in bits; 0 for an integer */
    number_format format;
} traits[] = {
    [FOIL_SCALAR_BOOL] = {.npy = NPY_BOOL},
    [FOIL_SCALAR_CHAR] = {NPY_I8, .is_signed = true},
    [FOIL_SCALAR_UCHAR] = {.npy = NPY_U8},
    [FOIL_SCALAR_SHORT] = {NPY_I16, .is_signed = true},
    [FOIL_SCALAR_USHORT] = {.npy = NPY_U16},
    [FOIL_SCALAR_INT] = {NPY_I32, .is_signed = true},
    [FOIL_SCALAR_UINT] = {.npy = NPY_U32},
    [FOIL_SCALAR_LONG] = {NPY_I64, .is_signed = true},
    [FOIL_SCALAR_ULONG] = {.npy = NPY_U64},
    [FOIL_SCALAR_HALF] = {NPY_F16, .precision = 11, .format = NUMBER_HALF},
    [FOIL_SCALAR_BFLOAT] = {NPY_BF16, .precision = 8, .format = NUMBER_BFLOAT},
    [FOIL_SCALAR_FLOAT] = {NPY_F32, .precision = 24, .format = NUMBER_FLOAT},
};

npy_type scalar_npy_type(foil_scalar scalar) {
    return traits[scalar].npy;
}

bool scalar_float_format(foil_scalar scalar, number_format *format) {
    *format = traits[scalar].format;
    return traits[scalar].precision != 0;
}

/* Hosts are little-endian, as Metal devices are. */
static void store(uint64_t bits, foil_scalar scalar, void *to) {
    memcpy(to, &bits, npy_type_size(traits[scalar].npy));
}

static int unused_bits(foil_scalar scalar) {
    return scalar == FOIL_SCALAR_BOOL ? 63 : 64 - 8 * (int)npy_type_size(traits[scalar].npy);
}

static bool parse_float(const char *text, number_format format, uint64_t *bits) {
    double value = 0;
    if (!number_parse_double(text, &value))
        return false;
    *bits = number_encode(value, format);
    return !isfinite(value) || isfinite(number_decode(*bits, format));
}

/* Also takes a whole number that is written as a float, such as 1e6. */
static bool parse_signed(const char *text, int64_t *value) {
    if (number_parse_int64(text, value))
        return true;
    double real = 0;
    if (!number_parse_double(text, &real) || !(fabs(real) < 0x1p53) || real != trunc(real))
        return false;
    *value = (int64_t)real;
    return true;
}

static bool parse_integer(const char *text, foil_scalar scalar, uint64_t *bits) {
    const uint64_t largest = UINT64_MAX >> (unused_bits(scalar) + traits[scalar].is_signed);
    if (number_parse_uint64(text, bits))
        return *bits <= largest;
    int64_t value = 0;
    if (!parse_signed(text, &value))
        return false;
    *bits = (uint64_t)value;
    return value >= 0 ? *bits <= largest : traits[scalar].is_signed && ~*bits <= largest;
}

bool scalar_parse(const char *text, foil_scalar scalar, void *to) {
    if (scalar == FOIL_SCALAR_BOOL && text_equal_any_case(text, "true"))
        text = "1";
    else if (scalar == FOIL_SCALAR_BOOL && text_equal_any_case(text, "false"))
        text = "0";
    uint64_t bits = 0;
    const bool fits = traits[scalar].precision ? parse_float(text, traits[scalar].format, &bits)
                                               : parse_integer(text, scalar, &bits);
    if (fits)
        store(bits, scalar, to);
    return fits;
}

const char *scalar_print(const void *from, foil_scalar scalar, char text[NUMBER_TEXT_SIZE]) {
    uint64_t bits = 0;
    memcpy(&bits, from, npy_type_size(traits[scalar].npy));
    const number_format format = traits[scalar].format;
    const int shift = unused_bits(scalar);
    if (traits[scalar].precision)
        number_print(number_decode(bits, format), format, text);
    else if (traits[scalar].is_signed)
        (void)snprintf(text, NUMBER_TEXT_SIZE, "%" PRId64, (int64_t)(bits << shift) >> shift);
    else
        (void)snprintf(text, NUMBER_TEXT_SIZE, "%" PRIu64, bits);
    return text;
}

void scalar_from_count(uint64_t count, foil_scalar scalar, void *to) {
    if (traits[scalar].precision)
        store(number_encode((double)count, traits[scalar].format), scalar, to);
    else
        store(scalar == FOIL_SCALAR_BOOL ? count != 0 : count, scalar, to);
}

void scalar_from_random(uint64_t bits, foil_scalar scalar, void *to) {
    const int precision = traits[scalar].precision;
    if (precision) {
        const double value = ldexp((double)(bits >> (64 - precision)), -precision);
        store(number_encode(value, traits[scalar].format), scalar, to);
    } else {
        store(bits % (scalar == FOIL_SCALAR_BOOL ? 2 : RANDOM_INTEGER_LIMIT), scalar, to);
    }
}
