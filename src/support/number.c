#include "support/number.h"

#include "support/text.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

static const struct {
    int fraction_bits, bias, sign_bit;
} layouts[] = {
    [NUMBER_HALF] = {10, 15, 15},
    [NUMBER_BFLOAT] = {7, 127, 15},
    [NUMBER_FLOAT] = {23, 127, 31},
};

double number_decode(uint64_t bits, number_format format) {
    double value;
    if (format == NUMBER_DOUBLE) {
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    int width = layouts[format].fraction_bits, bias = layouts[format].bias;
    uint64_t one = UINT64_C(1) << width, fraction = bits & (one - 1);
    int top = 2 * bias + 1, exponent = (int)(bits >> width) & top;
    if (exponent == top)
        value = fraction ? NAN : INFINITY;
    else
        value = ldexp((double)(exponent ? one | fraction : fraction),
                      (exponent ? exponent : 1) - bias - width);
    return bits >> layouts[format].sign_bit & 1 ? -value : value;
}

uint64_t number_encode(double value, number_format format) {
    uint64_t bits;
    if (format == NUMBER_DOUBLE) {
        memcpy(&bits, &value, sizeof value);
        return bits;
    }
    int width = layouts[format].fraction_bits, least = 1 - layouts[format].bias;
    uint64_t infinity = (uint64_t)(2 * layouts[format].bias + 1) << width;
    if (isfinite(value)) {
        int exponent = value == 0 || ilogb(value) < least ? least : ilogb(value);
        double steps = ldexp(fabs(value), width - exponent);
        uint64_t whole = (uint64_t)steps;
        double rest = steps - (double)whole;
        whole += rest > 0.5 || (rest == 0.5 && whole % 2);
        bits = ((uint64_t)(exponent - least) << width) + whole;
        bits = bits < infinity ? bits : infinity;
    } else {
        bits = infinity | (isnan(value) ? UINT64_C(1) << (width - 1) : 0);
    }
    return signbit(value) ? bits | UINT64_C(1) << layouts[format].sign_bit : bits;
}

double number_round(double value, number_format format) {
    return number_decode(number_encode(value, format), format);
}

/* The C library's conversions follow the locale and the rounding mode. */
typedef struct {
    locale_t ours, theirs;
    fenv_t environment;
} plain_mode;

static void enter_plain_mode(plain_mode *mode) {
    mode->ours = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    mode->theirs = uselocale(mode->ours);
    (void)fegetenv(&mode->environment);
    (void)fesetenv(FE_DFL_ENV);
}

static void leave_plain_mode(plain_mode *mode) {
    int cause = errno;
    (void)fesetenv(&mode->environment);
    uselocale(mode->theirs);
    if (mode->ours)
        freelocale(mode->ours);
    errno = cause;
}

/* Tries the nearest decimal of so many digits, then its neighbour away from zero: above a power of
 * two the values that round to it reach twice as far as below. */
static bool print_digits(double value, number_format format, int digits, char *text) {
    (void)snprintf(text, NUMBER_TEXT_SIZE, "%.*e", digits - 1, value);
    if (number_round(strtod(text, NULL), format) == value)
        return true;
    char *last = strchr(text, 'e') - 1;
    if (*last == '9')
        return false;
    ++*last;
    return number_round(strtod(text, NULL), format) == value;
}

const char *number_print(double value, number_format format, char text[NUMBER_TEXT_SIZE]) {
    value = number_round(value, format);
    if (!isfinite(value)) {
        (void)snprintf(text, NUMBER_TEXT_SIZE, "%s",
                       isnan(value) ? "nan"
                       : value < 0  ? "-inf"
                                    : "inf");
        return text;
    }
    plain_mode mode;
    enter_plain_mode(&mode);
    int digits = 1;
    while (!print_digits(value, format, digits, text) && digits < 17)
        digits++;
    long exponent = strtol(strchr(text, 'e') + 1, NULL, 10);
    /* A whole number takes no more room in full than padded with zeros. */
    if (exponent >= digits - 1 && exponent < 16)
        (void)snprintf(text, NUMBER_TEXT_SIZE, "%.0f", value);
    else if (exponent >= -4 && exponent < 16)
        (void)snprintf(text, NUMBER_TEXT_SIZE, "%.*g", digits, strtod(text, NULL));
    leave_plain_mode(&mode);
    return text;
}

double number_scan(const char *text, const char **end) {
    plain_mode mode;
    char *stop;
    enter_plain_mode(&mode);
    errno = 0;
    double value = strtod(text, &stop);
    leave_plain_mode(&mode);
    if (end)
        *end = stop;
    return value;
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

bool number_parse_double(const char *text, double *value) {
    const char *end;
    double parsed = number_scan(text, &end);
    if (end == text || *skip_spaces(end) || (errno == ERANGE && isinf(parsed)))
        return false;
    *value = parsed;
    return true;
}

/* Reads an integer and returns what follows it, or NULL. */
static const char *scan_integer(const char *text, bool *negative, uint64_t *magnitude) {
    text = skip_spaces(text);
    *negative = *text == '-';
    text += *text == '-' || *text == '+';
    if (*text < '0' || *text > '9')
        return NULL;
    char *end;
    errno = 0;
    *magnitude = strtoull(text, &end, text[0] == '0' && (text[1] | 0x20) == 'x' ? 16 : 10);
    return errno ? NULL : skip_spaces(end);
}

bool number_parse_int64(const char *text, int64_t *value) {
    bool negative;
    uint64_t magnitude;
    const char *rest = scan_integer(text, &negative, &magnitude);
    if (!rest || *rest || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool number_parse_uint64(const char *text, uint64_t *value) {
    bool negative;
    uint64_t magnitude;
    const char *rest = scan_integer(text, &negative, &magnitude);
    if (!rest || *rest || (negative && magnitude))
        return false;
    *value = magnitude;
    return true;
}

bool number_parse_bytes(const char *text, int64_t *bytes) {
    static const char units[] = "kmg";
    bool negative;
    uint64_t magnitude;
    const char *rest = scan_integer(text, &negative, &magnitude);
    if (!rest || negative)
        return false;
    const char *unit = *rest ? strchr(units, *rest | 0x20) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    rest += unit != NULL;
    bool ends = !*skip_spaces(rest) || text_equal_any_case(rest, "b") ||
                (unit && text_equal_any_case(rest, "ib"));
    if (!ends || magnitude > (uint64_t)INT64_MAX >> shift)
        return false;
    *bytes = (int64_t)(magnitude << shift);
    return true;
}
