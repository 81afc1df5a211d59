/* Lists the options and macros that differ, then pairs the libraries' files and compares each pair.
 */
#include "trace/diff/change.h"

#include "support/hash.h"
#include "support/json.h"
#include "support/language.h"
#include "support/metallib.h"
#include "support/path.h"
#include "trace/diff/line_diff.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each list becomes NULL when memory runs out. */
typedef struct {
    json_t *options, *files;
    json_t *lone_files; /* that only one side has */
} changes;

static json_t *text_or_null(const char *text) {
    return text ? json_readable(text) : json_null();
}

/* Linked sources often share their options and headers. */
static void add_once(json_t **list, json_t *item) {
    for (size_t i = 0; i < json_array_size(*list); i++) {
        if (json_equal(json_array_get(*list, i), item)) {
            json_decref(item);
            return;
        }
    }
    *list = json_appended(*list, item);
}

static void compare_option(changes *self, const char *name, const char *a, const char *b) {
    if (a && b ? strcmp(a, b) == 0 : a == b)
        return;
    json_t *option = json_pack("{s:o, s:o, s:o}", "name", json_readable(name), "a", text_or_null(a),
                               "b", text_or_null(b));
    add_once(&self->options, option);
}

enum { VERSION_SIZE = 24 };

static const char *language_of(const foil_library_desc *desc, char text[VERSION_SIZE]) {
    const int version = desc->language_version;
    (void)snprintf(text, VERSION_SIZE, LANGUAGE_FORMAT, LANGUAGE_PARTS(version));
    return version ? text : "the newest";
}

/* The last definition counts. */
static const foil_option *find_macro(const foil_library_desc *desc, const char *name) {
    for (int64_t i = desc->macro_count; i-- > 0;)
        if (strcmp(desc->macros[i].name, name) == 0)
            return &desc->macros[i];
    return NULL;
}

static void compare_macro(changes *self, const foil_option *a, const foil_option *b) {
    char *name = text_format("macro %s", (a ? a : b)->name);
    if (name)
        compare_option(self, name, a ? a->value : NULL, b ? b->value : NULL);
    else
        self->options = json_appended(self->options, NULL);
    free(name);
}

static void compare_options(changes *self, const foil_library_desc *a, const foil_library_desc *b) {
    static const char *const modes[] = {"fast", "relaxed", "safe"};
    static const char *const functions[] = {"fast", "precise"};
    char versions[2][VERSION_SIZE];
    compare_option(self, "math", modes[a->math_mode], modes[b->math_mode]);
    compare_option(self, "math functions", functions[a->math_functions],
                   functions[b->math_functions]);
    compare_option(self, "language", language_of(a, versions[0]), language_of(b, versions[1]));
    for (const foil_option *macro = a->macros; macro < a->macros + a->macro_count; macro++)
        if (find_macro(a, macro->name) == macro)
            compare_macro(self, macro, find_macro(b, macro->name));
    for (const foil_option *macro = b->macros; macro < b->macros + b->macro_count; macro++)
        if (find_macro(b, macro->name) == macro && !find_macro(a, macro->name))
            compare_macro(self, NULL, macro);
}

enum { SUMMARY_SIZE = 80 };

/* What Apple's compiler made has no lines, so one stands for it. */
static foil_source_file as_text(const foil_source_file *file, char summary[SUMMARY_SIZE]) {
    if (!metallib_is_apples(file->text, (size_t)file->length))
        return *file;
    const int length =
        snprintf(summary, SUMMARY_SIZE, "compiled code: %" PRId64 " bytes, hash %016" PRIx64 "\n",
                 file->length, hash_bytes(file->text, (size_t)file->length));
    return (foil_source_file){file->path, summary, length};
}

/* Either may be NULL. */
static void compare_file(changes *self, const foil_source_file *a, const foil_source_file *b) {
    static const foil_source_file absent = {.text = ""};
    json_t **list = a && b ? &self->files : &self->lone_files;
    a = a ? a : &absent;
    b = b ? b : &absent;
    char summaries[2][SUMMARY_SIZE];
    const foil_source_file texts[] = {as_text(a, summaries[0]), as_text(b, summaries[1])};
    json_t *hunks = line_diff(&texts[0], &texts[1]);
    if (hunks && !json_array_size(hunks))
        json_decref(hunks);
    else
        add_once(list, json_pack("{s:o, s:o, s:o}", "a", text_or_null(a->path), "b",
                                 text_or_null(b->path), "hunks", hunks));
}

static size_t common_ending(const char *a, const char *b) {
    const size_t lengths[] = {strlen(a), strlen(b)};
    size_t count = 0;
    while (count < lengths[0] && count < lengths[1] &&
           a[lengths[0] - 1 - count] == b[lengths[1] - 1 - count])
        count++;
    return count + (count == lengths[0] && count == lengths[1]);
}

/* The file of the same name whose path ends most alike, or NULL. */
static const foil_source_file *nearest_file(const foil_source_file *file,
                                            const foil_library_desc *among) {
    const foil_source_file *best = NULL;
    for (const foil_source_file *at = among->files; at < among->files + among->file_count; at++)
        if (strcmp(path_name(at->path), path_name(file->path)) == 0 &&
            (!best || common_ending(at->path, file->path) > common_ending(best->path, file->path)))
            best = at;
    return best;
}

static const foil_source_file *counterpart(const foil_library_desc *own,
                                           const foil_source_file *file,
                                           const foil_library_desc *other) {
    const foil_source_file *found = nearest_file(file, other);
    return found && nearest_file(found, own) == file ? found : NULL;
}

static void compare_sources(changes *self, const foil_library_desc *a, const foil_library_desc *b) {
    compare_options(self, a, b);
    compare_file(self, &(foil_source_file){a->path, a->source, a->source_length},
                 &(foil_source_file){b->path, b->source, b->source_length});
    for (int64_t i = 0; i < a->file_count; i++)
        compare_file(self, &a->files[i], counterpart(a, &a->files[i], b));
    for (int64_t i = 0; i < b->file_count; i++)
        if (!counterpart(b, &b->files[i], a))
            compare_file(self, NULL, &b->files[i]);
}

static const foil_library_desc *find_linked(const foil_library_desc *among, const char *path) {
    for (int64_t i = 0; i < among->linked_count; i++)
        if (strcmp(path_name(among->linked[i].path), path_name(path)) == 0)
            return &among->linked[i];
    return NULL;
}

static void compare_linked(changes *self, const foil_library_desc *a, const foil_library_desc *b) {
    for (int64_t i = 0; i < a->linked_count; i++) {
        const foil_library_desc *own = &a->linked[i];
        const foil_library_desc *other = find_linked(b, own->path);
        /* Sources may have been renamed, or share a name, as those given as strings do. */
        if (a->linked_count == b->linked_count &&
            (!other || strcmp(path_name(b->linked[i].path), path_name(own->path)) == 0))
            other = &b->linked[i];
        if (other)
            compare_sources(self, own, other);
        else
            compare_file(self, &(foil_source_file){own->path, own->source, own->source_length},
                         NULL);
    }
    for (int64_t i = 0; a->linked_count != b->linked_count && i < b->linked_count; i++) {
        const foil_library_desc *own = &b->linked[i];
        if (!find_linked(a, own->path))
            compare_file(self, NULL,
                         &(foil_source_file){own->path, own->source, own->source_length});
    }
}

foil_status change_between(const foil_library_desc *a, const foil_library_desc *b,
                           json_t **change) {
    changes found = {json_array(), json_array(), json_array()};
    compare_sources(&found, a, b);
    compare_linked(&found, a, b);
    /* If all else is equal, a file on one side alone is one that the compiler did not use. */
    const bool differs = json_array_size(found.options) || json_array_size(found.files);
    const bool has_memory = found.options && json_array_extend(found.files, found.lone_files) == 0;
    *change = differs && has_memory
                  ? json_pack("{s:O, s:O}", "options", found.options, "files", found.files)
                  : NULL;
    json_decref(found.options);
    json_decref(found.files);
    json_decref(found.lone_files);
    return has_memory && (*change || !differs) ? FOIL_OK : core_out_of_memory();
}
