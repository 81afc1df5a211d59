#include "support/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

void hash_add(hash128 *hash, const void *data, size_t size) {
    XXH128_hash_t part = XXH3_128bits(data, size);
    const uint64_t chain[] = {hash->low, hash->high, part.low64, part.high64};
    XXH128_hash_t whole = XXH3_128bits(chain, sizeof chain);
    *hash = (hash128){whole.low64, whole.high64};
}

void hash_add_string(hash128 *hash, const char *string) {
    hash_add(hash, string, string ? strlen(string) + 1 : 0);
}

bool hash_equal(hash128 a, hash128 b) {
    return a.low == b.low && a.high == b.high;
}

void hash_to_hex(hash128 hash, char hex[HASH_HEX_SIZE]) {
    (void)snprintf(hex, HASH_HEX_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}
