/* One scalar in host memory, at any alignment. */
#ifndef FOIL_SUPPORT_SCALAR_H
#define FOIL_SUPPORT_SCALAR_H

#include "support/npy.h"
#include "support/number.h"

#include <foil/reflection.h>

npy_type scalar_npy_type(foil_scalar scalar);

/* Gives false for an integer or a bool. */
bool scalar_float_format(foil_scalar scalar, number_format *format);

/* Refuses text that is no number, or whose value the type cannot hold. Floats round to nearest. */
bool scalar_parse(const char *text, foil_scalar scalar, void *to);

/* The shortest form that reads back exactly. Returns `text`. */
const char *scalar_print(const void *from, foil_scalar scalar, char text[NUMBER_TEXT_SIZE]);

/* Converts as a cast in MSL would. */
void scalar_from_count(uint64_t count, foil_scalar scalar, void *to);

/* A float in [0, 1), an integer in [0, 100) or a bool, from random bits. */
void scalar_from_random(uint64_t bits, foil_scalar scalar, void *to);

#endif
