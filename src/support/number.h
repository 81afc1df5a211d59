/* Floating-point formats, and numbers as text. Nothing here depends on the thread's locale or
 * rounding mode. */
#ifndef FOIL_SUPPORT_NUMBER_H
#define FOIL_SUPPORT_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { NUMBER_HALF, NUMBER_BFLOAT, NUMBER_FLOAT, NUMBER_DOUBLE } number_format;

/* Rounds once, to nearest even, keeping denormals. Too large a value becomes infinite. */
uint64_t number_encode(double value, number_format format);
double number_decode(uint64_t bits, number_format format);

/* The nearest value that the format holds. */
double number_round(double value, number_format format);

static inline uint16_t half_from_double(double value) {
    return (uint16_t)number_encode(value, NUMBER_HALF);
}

static inline float half_to_float(uint16_t bits) {
    return (float)number_decode(bits, NUMBER_HALF);
}

static inline uint16_t bfloat_from_double(double value) {
    return (uint16_t)number_encode(value, NUMBER_BFLOAT);
}

static inline float bfloat_to_float(uint16_t bits) {
    return (float)number_decode(bits, NUMBER_BFLOAT);
}

/* The fewest digits that read back as the same value of the format, such as 3, 0.1, -0, 1e+20, nan
 * and -inf. Returns `text`. */
enum { NUMBER_TEXT_SIZE = 32 };
const char *number_print(double value, number_format format, char text[NUMBER_TEXT_SIZE]);

/* strtod in the C locale. */
double number_scan(const char *text, const char **end);

/* Each takes the whole string, apart from spaces around it, and refuses a value out of range.
 * Integers are decimal, or hexadecimal after 0x. */
bool number_parse_double(const char *text, double *value);
bool number_parse_int64(const char *text, int64_t *value);
bool number_parse_uint64(const char *text, uint64_t *value);

/* A count of bytes, with an optional K, M or G for powers of 1024. */
bool number_parse_bytes(const char *text, int64_t *bytes);

#endif
