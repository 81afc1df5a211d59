/* The CPU time for which a variant has been interpreted, in this process and in earlier ones. */
#ifndef FOIL_DEVICE_HEAT_H
#define FOIL_DEVICE_HEAT_H

#include "support/hash.h"

#include <stdatomic.h>

/* In nanoseconds. */
typedef struct {
    hash128 key;
    _Atomic uint64_t earlier, own, saved;
} heat;

/* `variant` is the cache's key for the variant's translation. */
void heat_load(heat *self, hash128 variant);

/* Returns this process's heat. Any thread may call it. */
uint64_t heat_add(heat *self, uint64_t nanoseconds);

/* Drops the earlier processes' heat, and returns it. Any thread may call it. */
uint64_t heat_take_earlier(heat *self);

#endif
