/* Hashes of contents (xxHash). They are stable across runs and machines, and not cryptographic. */
#ifndef FOIL_SUPPORT_HASH_H
#define FOIL_SUPPORT_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *data, size_t size);

/* A hash of a sequence of parts. Start from {0}. Where one part ends and the next begins counts. */
typedef struct {
    uint64_t low, high;
} hash128;

void hash_add(hash128 *hash, const void *data, size_t size);
void hash_add_string(hash128 *hash, const char *string); /* NULL differs from "" */

bool hash_equal(hash128 a, hash128 b);

enum { HASH_HEX_SIZE = 33 };
void hash_to_hex(hash128 hash, char hex[HASH_HEX_SIZE]);

#endif
