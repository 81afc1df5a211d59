/* The format of library files. Version 1 is one source with its options and included files:
 *
 *     {"foil_library": 1, "path", "source", "macros": [{"name", "value"}], "include_dirs",
 *      "files": [{"path", "text"}], "isolated", "math_mode", "math_functions", "language_version"?,
 *      "interface"?: {"kernels", "constants"?, "defines", "needs"?}}
 *
 * Version 2 is for several. They share most of their headers, so a file's "text" is an index:
 *
 *     {"foil_library": 2, "texts": [...], "parts": [each as in version 1]} */
#include "core/library/file.h"

#include "support/hash.h"
#include "support/json.h"
#include "support/table.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "foil_library"

enum { ONE_SOURCE_VERSION = 1, FORMAT_VERSION = 2 };

static const char *const math_modes[] = {"fast", "relaxed", "safe"};
static const char *const math_functions[] = {"fast", "precise"};

typedef struct {
    json_t *texts;
    table numbers; /* from a text's hash to its place, counted from 1 */
} text_pool;

static json_t *pack_text(text_pool *pool, const foil_source_file *file) {
    if (!pool)
        return json_from_bytes(file->text, (size_t)file->length);
    hash128 key = {0};
    hash_add(&key, file->text, (size_t)file->length);
    uint64_t *number = table_number_slot(NULL, &pool->numbers, key.low, key.high);
    if (number && *number == 0 && json_array_append_new(pool->texts, pack_text(NULL, file)) == 0)
        *number = json_array_size(pool->texts);
    return number && *number ? json_integer((json_int_t)*number - 1) : NULL;
}

static json_t *pack_source(const foil_library_desc *desc, text_pool *pool) {
    json_t *macros = json_array();
    json_t *directories = json_array();
    json_t *files = json_array();
    for (int64_t i = 0; i < desc->macro_count; i++)
        macros =
            json_appended(macros, json_pack("{so so}", "name", json_from_text(desc->macros[i].name),
                                            "value", json_from_text(desc->macros[i].value)));
    for (int64_t i = 0; i < desc->include_dir_count; i++)
        directories = json_appended(directories, json_from_text(desc->include_dirs[i]));
    for (int64_t i = 0; i < desc->file_count; i++)
        files =
            json_appended(files, json_pack("{so so}", "path", json_from_text(desc->files[i].path),
                                           "text", pack_text(pool, &desc->files[i])));
    json_t *json = json_pack("{si so so so so so sb ss ss}", VERSION_KEY, ONE_SOURCE_VERSION,
                             "path", json_from_text(desc->path), "source",
                             json_from_bytes(desc->source, (size_t)desc->source_length), "macros",
                             macros, "include_dirs", directories, "files", files, "isolated",
                             desc->isolated, "math_mode", math_modes[desc->math_mode],
                             "math_functions", math_functions[desc->math_functions]);
    if (pool)
        json_object_del(json, VERSION_KEY);
    if (!desc->language_version ||
        json_object_set_new(json, "language_version", json_integer(desc->language_version)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

json_t *core_library_desc_to_json(const foil_library_desc *desc) {
    if (desc->linked_count == 0)
        return pack_source(desc, NULL);
    text_pool pool = {.texts = json_array()};
    json_t *parts = json_appended(json_array(), pack_source(desc, &pool));
    for (int64_t i = 0; i < desc->linked_count; i++)
        parts = json_appended(parts, pack_source(&desc->linked[i], &pool));
    table_free(&pool.numbers);
    return json_pack("{si so so}", VERSION_KEY, FORMAT_VERSION, "texts", pool.texts, "parts",
                     parts);
}

json_t *core_library_file_part(json_t *file, int64_t index) {
    const json_t *parts = json_object_get(file, "parts");
    return parts ? json_array_get(parts, (size_t)index) : file;
}

json_t *core_library_file_interface(json_t *file, int64_t index) {
    return json_object_get(core_library_file_part(file, index), "interface");
}

/* Runs twice: first with no block, to measure, and then to fill one of that size. */
typedef struct {
    char *block;
    size_t used;
    text_buffer scratch;
    foil_source_file *texts; /* the pool; NULL while measuring */
    int64_t text_count;
    bool is_malformed;
} unpacker;

static void *take(unpacker *self, size_t size) {
    void *start = self->block ? self->block + self->used : NULL;
    self->used += (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    return start;
}

static const char *unpack_bytes(unpacker *self, const json_t *json, int64_t *length) {
    text_truncate(&self->scratch, 0);
    self->is_malformed |= !json_to_bytes(json, &self->scratch);
    if (length)
        *length = (int64_t)self->scratch.length;
    char *copy = take(self, self->scratch.length + 1);
    return copy ? memcpy(copy, text_string(&self->scratch), self->scratch.length + 1) : NULL;
}

static int unpack_choice(unpacker *self, const json_t *json, const char *const *names,
                         int64_t count) {
    for (int i = 0; i < count && json_is_string(json); i++)
        if (strcmp(json_string_value(json), names[i]) == 0)
            return i;
    self->is_malformed |= json != NULL;
    return 0;
}

static void *unpack_list(unpacker *self, const json_t *list, size_t item_size, int64_t *count) {
    self->is_malformed |= list && !json_is_array(list);
    *count = (int64_t)json_array_size(list);
    return take(self, json_array_size(list) * item_size);
}

static const char *unpack_text(unpacker *self, const json_t *json, int64_t *length) {
    const json_int_t index = json_is_integer(json) ? json_integer_value(json) : -1;
    if (index < 0 || index >= self->text_count)
        return unpack_bytes(self, json, length);
    *length = self->texts ? self->texts[index].length : 0;
    return self->texts ? self->texts[index].text : NULL;
}

static void unpack_lists(unpacker *self, const json_t *json, foil_library_desc *desc) {
    size_t i = 0;
    const json_t *item = NULL;
    const json_t *list = json_object_get(json, "macros");
    foil_option *macros = unpack_list(self, list, sizeof *macros, &desc->macro_count);
    json_array_foreach(list, i, item) {
        foil_option macro = {.name = unpack_bytes(self, json_object_get(item, "name"), NULL)};
        macro.value = unpack_bytes(self, json_object_get(item, "value"), NULL);
        if (macros)
            macros[i] = macro;
    }
    list = json_object_get(json, "include_dirs");
    const char **directories =
        unpack_list(self, list, sizeof *directories, &desc->include_dir_count);
    json_array_foreach(list, i, item) {
        const char *directory = unpack_bytes(self, item, NULL);
        if (directories)
            directories[i] = directory;
    }
    list = json_object_get(json, "files");
    foil_source_file *files = unpack_list(self, list, sizeof *files, &desc->file_count);
    json_array_foreach(list, i, item) {
        foil_source_file file = {.path = unpack_bytes(self, json_object_get(item, "path"), NULL)};
        file.text = unpack_text(self, json_object_get(item, "text"), &file.length);
        if (files)
            files[i] = file;
    }
    desc->macros = macros;
    desc->include_dirs = directories;
    desc->files = files;
}

static foil_library_desc unpack_source(unpacker *self, const json_t *json) {
    const json_int_t version = json_integer_at(json, "language_version");
    self->is_malformed |= version < 0 || version > INT32_MAX;
    foil_library_desc desc = {
        .isolated = json_is_true(json_object_get(json, "isolated")),
        .is_stored = true,
        .language_version = (int)version,
        .math_mode = (foil_math_mode)unpack_choice(self, json_object_get(json, "math_mode"),
                                                   math_modes, FOIL_COUNT(math_modes)),
        .math_functions =
            (foil_math_functions)unpack_choice(self, json_object_get(json, "math_functions"),
                                               math_functions, FOIL_COUNT(math_functions)),
    };
    desc.path = unpack_bytes(self, json_object_get(json, "path"), NULL);
    desc.source = unpack_bytes(self, json_object_get(json, "source"), &desc.source_length);
    unpack_lists(self, json, &desc);
    return desc;
}

static void unpack(unpacker *self, const json_t *json) {
    const json_t *parts = json_object_get(json, "parts");
    const size_t count = parts ? json_array_size(parts) : 1;
    self->is_malformed |= count == 0;
    foil_library_desc *descs = take(self, count * sizeof *descs);
    const json_t *texts = json_object_get(json, "texts");
    self->texts = unpack_list(self, texts, sizeof *self->texts, &self->text_count);
    for (int64_t i = 0; i < self->text_count; i++) {
        foil_source_file file = {0};
        file.text = unpack_bytes(self, json_array_get(texts, (size_t)i), &file.length);
        if (self->texts)
            self->texts[i] = file;
    }
    for (size_t i = 0; i < count; i++) {
        const foil_library_desc desc = unpack_source(self, parts ? json_array_get(parts, i) : json);
        if (descs)
            descs[i] = desc;
    }
    if (descs && count > 1) {
        descs->linked = descs + 1;
        descs->linked_count = (int64_t)count - 1;
    }
}

foil_status core_library_desc_from_json(const json_t *json, foil_library_desc **desc) {
    *desc = NULL;
    const json_int_t version = json_integer_at(json, VERSION_KEY);
    if (version > FORMAT_VERSION)
        return core_fail(FOIL_ERROR_FORMAT,
                         "the library file has version %lld, and this Foil reads up to %d",
                         (long long)version, FORMAT_VERSION);
    unpacker self = {.is_malformed = version < 1};
    unpack(&self, json);
    if (!self.is_malformed && !self.scratch.failed && (self.block = malloc(self.used))) {
        self.used = 0;
        unpack(&self, json);
    }
    const bool lacks_memory = !self.block || self.scratch.failed;
    text_free(&self.scratch);
    if (self.is_malformed)
        return core_fail(FOIL_ERROR_FORMAT, "the library file is damaged");
    if (lacks_memory) {
        free(self.block);
        return core_out_of_memory();
    }
    *desc = (foil_library_desc *)self.block;
    return FOIL_OK;
}

static bool starts_with(const char *bytes, size_t size, const char *prefix) {
    return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

bool core_is_library_file(const char *bytes, size_t size) {
    return starts_with(bytes, size, "{\"" VERSION_KEY "\"");
}

foil_status core_library_file_parse(const char *bytes, size_t size, const char *name, json_t **file,
                                    foil_library_desc **desc) {
    *file = NULL;
    *desc = NULL;
    if (!core_is_library_file(bytes, size))
        return core_fail(FOIL_ERROR_FORMAT, "%s is not a Foil library file", name);
    /* A file that is embedded in a program often has a NUL or padding after it. */
    const foil_status status = json_parse(bytes, size, JSON_DISABLE_EOF_CHECK, file)
                                   ? core_library_desc_from_json(*file, desc)
                                   : core_out_of_memory();
    if (status == FOIL_ERROR_FORMAT)
        core_set_error("%s: %s", name, foil_last_error());
    return status;
}
