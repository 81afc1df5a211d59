/* The disk cache: checksummed files, each named by a hash of everything that went into it.
 *
 * Any number of processes may share one. A cache that is missing, full, unwritable or damaged only
 * costs time, so reads and writes have no errors. */
#ifndef FOIL_DEVICE_CACHE_H
#define FOIL_DEVICE_CACHE_H

#include "support/hash.h"

#include <jansson.h>

/* The stored bytes and a NUL, for free(), or NULL. */
void *cache_read(hash128 key, size_t *size);
void cache_write(hash128 key, const void *bytes, size_t size);

json_t *cache_read_json(hash128 key);
void cache_write_json(hash128 key, const json_t *value);

/* False when memory runs out. */
bool cache_key_add_json(hash128 *key, const json_t *value);

/* A key as JSON, and the reverse. */
json_t *cache_key_to_json(hash128 key);
bool cache_key_from_json(const json_t *json, hash128 *key);

#endif
