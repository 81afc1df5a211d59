#include "core/objects/library_file.h"

#include "support/file.h"
#include "support/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "foil_library"

enum { FORMAT_VERSION = 1 };

static const char *const math_modes[] = {"fast", "relaxed", "safe"};
static const char *const math_functions[] = {"fast", "precise"};

json_t *core_library_desc_to_json(const foil_library_desc *desc) {
    json_t *macros = json_array();
    json_t *directories = json_array();
    json_t *files = json_array();
    for (int64_t i = 0; i < desc->macro_count; i++)
        macros =
            json_appended(macros, json_pack("{so so}", "name", json_from_text(desc->macros[i].name),
                                            "value", json_from_text(desc->macros[i].value)));
    for (int64_t i = 0; i < desc->include_dir_count; i++)
        directories = json_appended(directories, json_from_text(desc->include_dirs[i]));
    for (int64_t i = 0; i < desc->file_count; i++) {
        const foil_source_file *file = &desc->files[i];
        files =
            json_appended(files, json_pack("{so so}", "path", json_from_text(file->path), "text",
                                           json_from_bytes(file->text, (size_t)file->length)));
    }
    json_t *json = json_pack("{si so so so so so sb ss ss}", VERSION_KEY, FORMAT_VERSION, "path",
                             json_from_text(desc->path), "source",
                             json_from_bytes(desc->source, (size_t)desc->source_length), "macros",
                             macros, "include_dirs", directories, "files", files, "isolated",
                             desc->isolated, "math_mode", math_modes[desc->math_mode],
                             "math_functions", math_functions[desc->math_functions]);
    if (!desc->language_version ||
        json_object_set_new(json, "language_version", json_integer(desc->language_version)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

/* Runs twice: first with no block, to measure, and then to fill one of that size. */
typedef struct {
    char *block;
    size_t used;
    text_buffer scratch;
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
        file.text = unpack_bytes(self, json_object_get(item, "text"), &file.length);
        if (files)
            files[i] = file;
    }
    desc->macros = macros;
    desc->include_dirs = directories;
    desc->files = files;
}

static void unpack(unpacker *self, const json_t *json) {
    foil_library_desc *result = take(self, sizeof *result);
    const json_int_t version = json_integer_at(json, "language_version");
    self->is_malformed |= version < 0 || version > INT32_MAX;
    foil_library_desc desc = {
        .isolated = json_is_true(json_object_get(json, "isolated")),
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
    if (result)
        *result = desc;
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

static bool is_apples(const char *bytes, size_t size) {
    return starts_with(bytes, size, "MTLB") && memchr(bytes, '\0', size);
}

bool core_is_library_file(const char *bytes, size_t size) {
    return is_apples(bytes, size) || starts_with(bytes, size, "{\"" VERSION_KEY "\"");
}

foil_status core_library_file_parse(const char *bytes, size_t size, const char *name,
                                    foil_library_desc **desc) {
    *desc = NULL;
    if (is_apples(bytes, size))
        return core_fail(
            FOIL_ERROR_UNSUPPORTED,
            "%s is a .metallib from Apple's compiler, and Foil needs the sources; make "
            "it with `foil check FILE... -o LIBRARY`",
            name);
    if (!core_is_library_file(bytes, size))
        return core_fail(FOIL_ERROR_FORMAT, "%s is not a Foil library file", name);
    errno = 0;
    json_t *json = json_loadb(bytes, size, 0, NULL);
    const foil_status status =
        errno == ENOMEM ? core_out_of_memory() : core_library_desc_from_json(json, desc);
    json_decref(json);
    if (status == FOIL_ERROR_FORMAT)
        core_set_error("%s: %s", name, foil_last_error());
    return status;
}

foil_status foil_library_serialize(const foil_library *library, void **data, int64_t *length) {
    if (!data || !length)
        return core_null(__func__, "the result's address");
    *data = NULL;
    *length = 0;
    if (!library)
        return core_null(__func__, "the library");
    json_t *json = core_library_desc_to_json(foil_library_get_info(library)->desc);
    char *text = json_to_line(json, 0);
    json_decref(json);
    if (!text)
        return core_out_of_memory();
    *data = text;
    *length = (int64_t)strlen(text);
    return FOIL_OK;
}

foil_status foil_library_save(const foil_library *library, const char *path) {
    if (!path)
        return core_null(__func__, "the path");
    void *data = NULL;
    int64_t length = 0;
    foil_status status = foil_library_serialize(library, &data, &length);
    if (status == FOIL_OK && !file_write_atomic(path, data, (size_t)length))
        status = core_fail_on_file("write", path);
    free(data);
    return status;
}
