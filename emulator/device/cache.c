#include "emulator/device/cache.h"

#include "emulator/device/cache_store.h"
#include "support/file.h"
#include "support/json.h"
#include "support/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* An entry is its contents and then this, which a file that was cut short, changed or renamed
 * lacks. */
static hash128 seal(hash128 key, const void *bytes, size_t size) {
    hash_add(&key, bytes, size);
    return key;
}

static char *entry_path(const char *store, hash128 key) {
    char name[HASH_HEX_SIZE];
    hash_to_hex(key, name);
    return store ? path_join(store, name) : NULL;
}

static bool is_intact(hash128 key, const char *contents, size_t size) {
    hash128 stored;
    if (size < sizeof stored)
        return false;
    memcpy(&stored, contents + size - sizeof stored, sizeof stored);
    return hash_equal(stored, seal(key, contents, size - sizeof stored));
}

void *cache_read(hash128 key, size_t *size) {
    char *store = cache_store_find();
    char *path = entry_path(store, key);
    size_t whole = 0;
    char *contents = path ? file_read(path, &whole) : NULL;
    if (contents && is_intact(key, contents, whole)) {
        utimensat(AT_FDCWD, path, NULL, 0); /* the store drops what was used longest ago */
        *size = whole - sizeof(hash128);
        contents[*size] = '\0';
    } else {
        free(contents);
        contents = NULL;
    }
    free(path);
    free(store);
    return contents;
}

typedef struct {
    hash128 key;
    const void *bytes;
    size_t size;
} entry;

static bool write_entry(FILE *file, const void *context) {
    const entry *self = context;
    const hash128 trailer = seal(self->key, self->bytes, self->size);
    return fwrite(self->bytes, 1, self->size, file) == self->size &&
           fwrite(&trailer, sizeof trailer, 1, file) == 1;
}

void cache_write(hash128 key, const void *bytes, size_t size) {
    char *store = cache_store_make();
    char *path = entry_path(store, key);
    const entry contents = {.key = key, .bytes = bytes, .size = size};
    if (path && file_replace(path, write_entry, &contents))
        cache_store_grew(store, (int64_t)(size + sizeof(hash128)));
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
