#include "emulator/device/requests.h"

#include "support/encoding.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static json_t *hex_string(const void *data, size_t size) {
    const unsigned char *bytes = data;
    text_buffer digits = {0};
    for (size_t i = 0; i < size; i++)
        text_printf(&digits, "%02x", bytes[i]);
    json_t *string = digits.failed ? NULL : json_string(text_string(&digits));
    text_free(&digits);
    return string;
}

static bool is_plain_text(const char *bytes, size_t size) {
    for (size_t at = 0, length = 0; at < size; at += length) {
        length = encoding_character_length(bytes + at, size - at);
        if (length == 0 || bytes[at] == '\0')
            return false;
    }
    return true;
}

static json_t *bytes_to_json(const char *bytes, size_t size) {
    if (is_plain_text(bytes, size))
        return json_stringn_nocheck(size ? bytes : "", size);
    return json_pack("{so}", "hex", hex_string(bytes, size));
}

static json_t *text_to_json(const char *text) {
    return bytes_to_json(text, strlen(text));
}

char *request_text_from_json(const json_t *json) {
    if (json_is_string(json))
        return strdup(json_string_value(json));
    const char *digits = json_string_value(json_object_get(json, "hex"));
    text_buffer text = {0};
    for (; digits && digits[0] && digits[1]; digits += 2) {
        const char pair[] = {digits[0], digits[1], '\0'};
        text_putc(&text, (char)strtol(pair, NULL, 16));
    }
    return text_take(&text);
}

/* Takes both references. A failure gives NULL, and stays one. */
static json_t *append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *request_for_library(const foil_library_desc *desc) {
    static const char *const modes[] = {
        [FOIL_MATH_FAST] = "fast", [FOIL_MATH_RELAXED] = "relaxed", [FOIL_MATH_SAFE] = "safe"};
    json_t *macros = json_array();
    json_t *directories = json_array();
    json_t *files = json_array();
    for (int64_t i = 0; i < desc->macro_count; i++)
        macros = append(macros, json_pack("{so so}", "name", text_to_json(desc->macros[i].name),
                                          "value", text_to_json(desc->macros[i].value)));
    for (int64_t i = 0; i < desc->include_dir_count; i++)
        directories = append(directories, text_to_json(desc->include_dirs[i]));
    for (int64_t i = 0; i < desc->file_count; i++) {
        const foil_source_file *file = &desc->files[i];
        files = append(files, json_pack("{so so}", "path", text_to_json(file->path), "text",
                                        bytes_to_json(file->text, (size_t)file->length)));
    }
    json_t *request = json_pack(
        "{ss so so so so so sb ss ss}", "request", "library", "path", text_to_json(desc->path),
        "source", bytes_to_json(desc->source, (size_t)desc->source_length), "macros", macros,
        "include_dirs", directories, "files", files, "isolated", desc->isolated, "math_mode",
        modes[desc->math_mode], "math_functions",
        desc->math_functions == FOIL_FUNCTIONS_PRECISE ? "precise" : "fast");
    if (!desc->language_version ||
        json_object_set_new(request, "language_version", json_integer(desc->language_version)) == 0)
        return request;
    json_decref(request);
    return NULL;
}

bool request_place_library(json_t *request, const char *output) {
    char *directory = getcwd(NULL, 0); /* NULL if it has been removed */
    const bool placed =
        json_object_set_new(request, "output", text_to_json(output)) == 0 &&
        (!directory || json_object_set_new(request, "directory", text_to_json(directory)) == 0);
    free(directory);
    return placed;
}

json_t *request_for_pipeline(const foil_pipeline_desc *desc, emu_variant variant) {
    json_t *constants = json_array();
    for (int64_t i = 0; i < desc->constant_count; i++) {
        const foil_constant *constant = &desc->constants[i];
        const int64_t size = foil_scalar_size(constant->scalar) * constant->components;
        constants = append(constants, json_pack("{si so}", "index", constant->index, "hex",
                                                hex_string(constant->value, (size_t)size)));
    }
    return json_pack("{ss so so so}", "request", "pipeline", "kernel", text_to_json(desc->kernel),
                     "constants", constants, "variant", emu_variant_describe(variant));
}

bool request_place_pipeline(json_t *request, const char *library_file) {
    return json_object_set_new(request, "library", text_to_json(library_file)) == 0;
}
