/* Metal's run-time compiler takes one source, and has no linker. So there, a part that calls others
 * is compiled as a source that includes them all, each with its own macros:
 *
 *     #include "helpers.metal"
 *     #define TILE 16
 *     #include "kernels.metal"
 *     #undef TILE
 *
 * Unlike linking, this fails if two of them have a static function of the same name. */
#include "core/library/parts.h"

#include "core/library/apple.h"
#include "support/text.h"

#include <string.h>

typedef struct {
    foil_library_desc desc;
    text_buffer source;
    foil_source_file *files;
    const char **include_dirs;
} joined_source;

static bool has_file(const joined_source *self, const char *path) {
    for (int64_t i = 0; i < self->desc.file_count; i++)
        if (strcmp(self->files[i].path, path) == 0)
            return true;
    return false;
}

static foil_status add(joined_source *self, arena *memory, const foil_library_desc *part) {
    foil_library_desc *desc = &self->desc;
    if (part->math_mode != desc->math_mode || part->math_functions != desc->math_functions)
        return core_fail(
            FOIL_ERROR_UNSUPPORTED,
            "this back end compiles sources that call each other as one, so '%s' needs "
            "the same math options as the others",
            part->path);
    const char *path = part->path;
    while (path && has_file(self, path)) /* sources that were given as text may share a name */
        path = arena_format(memory, "%s+", path);
    if (!path)
        return core_out_of_memory();
    self->files[desc->file_count++] = (foil_source_file){path, part->source, part->source_length};
    for (int64_t i = 0; i < part->file_count; i++)
        if (!has_file(self, part->files[i].path))
            self->files[desc->file_count++] = part->files[i];
    for (int64_t i = 0; i < part->include_dir_count; i++)
        self->include_dirs[desc->include_dir_count++] = part->include_dirs[i];
    desc->isolated &= part->isolated;
    desc->is_stored |= part->is_stored;
    if (part->language_version > desc->language_version)
        desc->language_version = part->language_version;

    for (int64_t i = 0; i < part->macro_count; i++)
        text_printf(&self->source, "#define %s %s\n", part->macros[i].name, part->macros[i].value);
    text_printf(&self->source, "#include \"%s\"\n", path);
    for (int64_t i = 0; i < part->macro_count; i++)
        text_printf(&self->source, "#undef %.*s\n", (int)strcspn(part->macros[i].name, "("),
                    part->macros[i].name);
    return FOIL_OK;
}

foil_status core_part_join(foil_library *library, core_part *part, core_part *const *others,
                           size_t count) {
    arena *memory = &library->memory;
    size_t most = 0;
    for (size_t i = 0; i < library->part_count; i++)
        most += (size_t)(1 + library->parts[i]->own.file_count +
                         library->parts[i]->own.include_dir_count);
    joined_source joined = {.desc = {.path = "joined_sources",
                                     .isolated = true,
                                     .math_mode = part->own.math_mode,
                                     .math_functions = part->own.math_functions},
                            .files = ARENA_NEW(memory, foil_source_file, most),
                            .include_dirs = ARENA_NEW(memory, const char *, most)};
    foil_status status = memory->failed ? core_out_of_memory() : add(&joined, memory, &part->own);
    for (size_t i = 0; i < count && status == FOIL_OK; i++)
        if (others[i] != part && !core_is_apples(&others[i]->own))
            status = add(&joined, memory, &others[i]->own);
    joined.desc.files = joined.files;
    joined.desc.include_dirs = joined.include_dirs;
    joined.desc.source = arena_string(memory, text_string(&joined.source));
    joined.desc.source_length = (int64_t)joined.source.length;
    if (status == FOIL_OK && (joined.source.failed || memory->failed))
        status = core_out_of_memory();
    text_free(&joined.source);
    part->base.desc = joined.desc;
    part->is_joined = true;
    return status;
}
