/* Random numbers from Philox4x32-10. */
#ifndef FOIL_RANDOM_H
#define FOIL_RANDOM_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

/* The nth element, in row-major order, comes from block `counter` + n under the key `seed`, so the
 * stream depends on neither layout nor device. A call advances `counter` past what it used. */
typedef struct foil_random {
    uint64_t seed;
    uint64_t counter;
} foil_random;

/* Floats, and each part of a complex number, in [0, 1); integers and bools over all values. */
foil_status foil_random_uniform(foil_array *out, foil_random *random);

/* Floats or complex numbers with mean 0 and variance 1. */
foil_status foil_random_normal(foil_array *out, foil_random *random);

FOIL_END_DECLS

#endif
