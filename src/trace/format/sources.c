/* Unpacks a stored library file, and swaps in today's files, with any that they newly include. */
#include "trace/format/sources.h"

#include "core/backend.h"
#include "support/file.h"
#include "support/grow.h"
#include "support/metallib.h"
#include "support/path.h"
#include "support/text.h"
#include "trace/format/format.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILES = 1 << 14 };

static char *keep(trace_sources *self, char *text) {
    char *kept = arena_string(&self->memory, text);
    self->memory.failed |= !text;
    free(text);
    return kept;
}

/* The trace may come from another machine, so a recorded path counts by its longest ending that
 * names a file under the root. After normalising, ".." can only lead, and is dropped. */
static bool read_todays(trace_sources *self, const char *recorded, foil_source_file *file) {
    const char *ending = keep(self, path_normalize(recorded));
    for (; ending; ending = strchr(ending, '/')) {
        ending += *ending == '/';
        if (text_starts_with(ending, "../"))
            continue;
        const char *path = keep(self, path_join(self->root, ending));
        struct stat facts;
        size_t size = 0;
        char *text = path && stat(path, &facts) == 0 && S_ISREG(facts.st_mode)
                         ? file_read_at_most(path, TRACE_MAX_LIBRARY, &size)
                         : NULL;
        if (!text)
            continue;
        *file = (foil_source_file){recorded, arena_copy(&self->memory, text, size), (int64_t)size};
        free(text);
        return file->text != NULL;
    }
    return false;
}

static void add_file(trace_sources *self, foil_source_file file) {
    if (GROW(self->files, self->file_capacity, self->file_count + 1))
        self->files[self->file_count++] = file;
    else
        self->memory.failed = true;
}

/* Whether `name` is there within a recorded directory, adding it if it is new today. */
static bool provide(trace_sources *self, const char *directory, const char *name) {
    const char *joined = directory ? keep(self, path_join(directory, name)) : NULL;
    const char *path = joined ? keep(self, path_normalize(joined)) : NULL;
    for (size_t i = 0; path && i < self->file_count; i++) {
        char *known = path_normalize(self->files[i].path);
        const bool is_known = known && strcmp(known, path) == 0;
        free(known);
        if (is_known)
            return true;
    }
    foil_source_file file;
    if (!path || self->file_count >= MAX_FILES || !read_todays(self, path, &file))
        return false;
    add_file(self, file);
    return true;
}

static void provide_includes(trace_sources *self, foil_source_file from, const char *directive) {
    for (const char *at = from.text; (at = strstr(at, directive)) && !self->memory.failed;) {
        at += strlen(directive);
        at += strspn(at, " \t");
        if (*at != '"' && *at != '<')
            continue;
        const char *name = arena_copy(&self->memory, at + 1, strcspn(at + 1, "\">\n"));
        bool found =
            !name || (*at == '"' && provide(self, keep(self, path_directory(from.path)), name));
        for (int64_t i = 0; i < self->desc.include_dir_count && !found; i++)
            found = provide(self, self->desc.include_dirs[i], name);
    }
}

/* A trace keeps one kernel of a library from Apple's compiler. This cuts today's down to that. */
static void keep_recorded_kernel(trace_sources *self, foil_source_file recorded,
                                 foil_source_file *todays) {
    metallib library;
    text_buffer alone = {0};
    if (metallib_read(&self->memory, recorded.text, (size_t)recorded.length, &library) &&
        library.function_count == 1 &&
        metallib_extract_from(todays->text, (size_t)todays->length, library.functions->name,
                              &alone)) {
        todays->text = arena_copy(&self->memory, alone.data, alone.length);
        todays->length = (int64_t)alone.length;
    }
    text_free(&alone);
}

/* Changes `self->desc`, as far as its own source goes. */
static foil_status use_todays(trace_sources *self) {
    foil_library_desc *desc = &self->desc;
    self->file_count = 0;
    add_file(self, (foil_source_file){desc->path, desc->source, desc->source_length});
    for (int64_t i = 0; i < desc->file_count; i++)
        add_file(self, desc->files[i]);
    const size_t recorded_count = self->file_count;
    for (size_t i = 0; i < self->file_count && !self->memory.failed; i++) {
        foil_source_file file = self->files[i];
        if (i < recorded_count) {
            if (!read_todays(self, file.path, &file))
                continue;
            self->found_any = true;
            keep_recorded_kernel(self, self->files[i], &file);
            if (!file.text)
                break;
            if (file.length == self->files[i].length &&
                memcmp(file.text, self->files[i].text, (size_t)file.length) == 0)
                continue;
            self->files[i] = file;
        }
        self->is_edited = true;
        desc->is_stored = false;
        provide_includes(self, file, "include");
        provide_includes(self, file, "import");
    }
    const foil_source_file *files = (const foil_source_file *)arena_copy(
        &self->memory, self->files, self->file_count * sizeof *files);
    if (self->memory.failed)
        return core_out_of_memory();
    desc->source = files[0].text;
    desc->source_length = files[0].length;
    desc->files = files + 1;
    desc->file_count = (int64_t)self->file_count - 1;
    return FOIL_OK;
}

foil_status sources_load(const contents *library_file, const char *root, trace_sources *self) {
    *self = (trace_sources){.root = root};
    char *text = malloc((size_t)library_file->length);
    foil_status status = text ? contents_load(library_file, text) : core_out_of_memory();
    json_t *json =
        status == FOIL_OK ? json_loadb(text, (size_t)library_file->length, 0, NULL) : NULL;
    free(text);
    if (status == FOIL_OK)
        status = core_library_desc_from_json(json, &self->recorded);
    json_decref(json);
    TRY(status);
    /* The linked sources follow the first in memory, and the first is left in `desc`. */
    foil_library_desc *parts =
        ARENA_NEW(&self->memory, foil_library_desc, (size_t)self->recorded->linked_count + 1);
    if (!parts)
        return core_out_of_memory();
    for (int64_t i = self->recorded->linked_count; i >= 0; i--) {
        self->desc = self->recorded[i];
        self->desc.isolated = true;
        if (root)
            TRY(use_todays(self));
        parts[i] = self->desc;
    }
    self->desc.linked = self->desc.linked_count ? parts + 1 : NULL;
    return FOIL_OK;
}

void sources_free(trace_sources *self) {
    free(self->recorded);
    free(self->files);
    arena_release(&self->memory);
}
