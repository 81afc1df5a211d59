#include "emulator/device/cache/cache.h"

#include "emulator/device/cache/store.h"
#include "support/file.h"
#include "support/json.h"
#include "support/packed.h"
#include "support/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *entry_path(const char *store, hash128 key) {
    char name[HASH_HEX_SIZE];
    hash_to_hex(key, name);
    return store ? path_join(store, name) : NULL;
}

void *cache_read(hash128 key, size_t *size) {
    char *store = cache_store_find();
    char *path = entry_path(store, key);
    size_t frame_size = 0;
    char *frame = path ? file_read(path, &frame_size) : NULL;
    char *contents = frame ? packed_open(frame, frame_size, size) : NULL;
    if (contents)
        utimensat(AT_FDCWD, path, NULL, 0); /* the store drops what was used longest ago */
    free(frame);
    free(path);
    free(store);
    return contents;
}

void cache_write(hash128 key, const void *bytes, size_t size) {
    char *store = cache_store_make();
    char *path = entry_path(store, key);
    size_t frame_size = 0;
    void *frame = path ? packed_make(bytes, size, &frame_size) : NULL;
    if (frame && file_write_atomic(path, frame, frame_size))
        cache_store_grew(store, (int64_t)frame_size);
    free(frame);
    free(path);
    free(store);
}

json_t *cache_read_json(hash128 key) {
    size_t size = 0;
    char *text = cache_read(key, &size);
    json_t *value = text ? json_loadb(text, size, JSON_ALLOW_NUL, NULL) : NULL;
    free(text);
    return value;
}

void cache_write_json(hash128 key, const json_t *value) {
    char *text = json_to_line(value, 0);
    if (text)
        cache_write(key, text, strlen(text));
    free(text);
}

bool cache_key_add_json(hash128 *key, const json_t *value) {
    char *text = json_to_line(value, JSON_SORT_KEYS);
    const bool made = text != NULL;
    hash_add_string(key, text);
    free(text);
    return made;
}

json_t *cache_key_to_json(hash128 key) {
    return json_pack("[II]", (json_int_t)key.low, (json_int_t)key.high);
}

bool cache_key_from_json(const json_t *json, hash128 *key) {
    key->low = (uint64_t)json_integer_value(json_array_get(json, 0));
    key->high = (uint64_t)json_integer_value(json_array_get(json, 1));
    return json_array_size(json) == 2;
}
