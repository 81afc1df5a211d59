#include "core/objects/library_file.h"
#include "core/objects/objects.h"
#include "core/objects/reflection.h"
#include "support/file.h"
#include "support/json.h"
#include "support/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define CALL "foil_library_create"

enum { MAX_FILE_SIZE = 256 << 20 };

static foil_status check_lists(const foil_library_desc *desc) {
    foil_status status = core_check_list(desc->macros, desc->macro_count, CALL, "macros");
    if (status == FOIL_OK)
        status = core_check_list(desc->include_dirs, desc->include_dir_count, CALL, "include_dirs");
    if (status == FOIL_OK)
        status = core_check_list(desc->files, desc->file_count, CALL, "files");
    if (status != FOIL_OK)
        return status;
    for (int64_t i = 0; i < desc->macro_count; i++)
        if (!desc->macros[i].name)
            return core_null(CALL, "a macro's name");
    for (int64_t i = 0; i < desc->include_dir_count; i++)
        if (!desc->include_dirs[i])
            return core_null(CALL, "an include directory");
    for (int64_t i = 0; i < desc->file_count; i++)
        if (!desc->files[i].path || !desc->files[i].text || desc->files[i].length < 0)
            return core_fail(FOIL_ERROR_INVALID,
                             CALL ": each file needs a path, a text and a length from 0");
    return FOIL_OK;
}

static foil_status check_desc(const foil_device *device, const foil_library_desc *desc) {
    const int newest = device->base.info.language_version;
    if (!desc->source && !desc->path)
        return core_fail(FOIL_ERROR_INVALID, CALL ": give a source or a path");
    if (desc->source_length < 0)
        return core_fail(FOIL_ERROR_INVALID, CALL ": source_length is negative");
    if ((unsigned)desc->math_mode > FOIL_MATH_SAFE ||
        (unsigned)desc->math_functions > FOIL_FUNCTIONS_PRECISE)
        return core_fail(FOIL_ERROR_INVALID, CALL ": there is no such math mode");
    if (desc->language_version &&
        (desc->language_version < FOIL_MSL(1, 0) || desc->language_version % 10))
        return core_fail(FOIL_ERROR_INVALID, CALL ": %d is no language version; use FOIL_MSL",
                         desc->language_version);
    if (desc->language_version > newest)
        return core_fail(FOIL_ERROR_UNSUPPORTED, "MSL %d.%d is newer than this device's %d.%d",
                         desc->language_version / 100, desc->language_version / 10 % 10,
                         newest / 100, newest / 10 % 10);
    const foil_status status = core_check_reserved(desc, CALL);
    return status == FOIL_OK ? check_lists(desc) : status;
}

static foil_source_file copy_file(arena *memory, foil_source_file file) {
    const size_t length = file.length ? (size_t)file.length : strlen(file.text);
    return (foil_source_file){arena_string(memory, file.path),
                              arena_copy(memory, file.text, length), (int64_t)length};
}

static foil_status copy_desc(foil_library *self, const foil_library_desc *desc) {
    arena *memory = &self->memory;
    const foil_source_file source =
        copy_file(memory, (foil_source_file){desc->path ? desc->path : "program_source",
                                             desc->source, desc->source_length});
    foil_option *macros = arena_array(memory, (size_t)desc->macro_count, sizeof *macros);
    const char **directories =
        arena_array(memory, (size_t)desc->include_dir_count, sizeof *directories);
    foil_source_file *files = arena_array(memory, (size_t)desc->file_count, sizeof *files);
    if (memory->failed)
        return core_out_of_memory();
    for (int64_t i = 0; i < desc->macro_count; i++) {
        const foil_option *macro = &desc->macros[i];
        macros[i] = (foil_option){arena_string(memory, macro->name),
                                  macro->value ? arena_string(memory, macro->value) : "1"};
    }
    for (int64_t i = 0; i < desc->include_dir_count; i++)
        directories[i] = arena_string(memory, desc->include_dirs[i]);
    for (int64_t i = 0; i < desc->file_count; i++)
        files[i] = copy_file(memory, desc->files[i]);
    foil_library_desc *copy = &self->base.desc;
    *copy = *desc;
    copy->path = source.path;
    copy->source = source.text;
    copy->source_length = source.length;
    copy->macros = macros;
    copy->include_dirs = directories;
    copy->files = files;
    return memory->failed ? core_out_of_memory() : FOIL_OK;
}

static foil_status read_source(const char *path, char **text, size_t *size) {
    *text = file_read_at_most(path, MAX_FILE_SIZE, size);
    if (!*text && errno == EFBIG)
        return core_fail(FOIL_ERROR_INVALID, "'%s' is larger than the limit of %d MiB", path,
                         MAX_FILE_SIZE >> 20);
    return *text ? FOIL_OK : core_fail_on_file("read", path);
}

static foil_status find_file(const foil_library_desc *desc, const char *path, bool *found) {
    char *wanted = path_normalize(path);
    bool has_memory = wanted != NULL;
    *found = false;
    for (int64_t i = 0; i < desc->file_count && has_memory && !*found; i++) {
        char *known = path_normalize(desc->files[i].path);
        has_memory = known != NULL;
        *found = known && strcmp(known, wanted) == 0;
        free(known);
    }
    free(wanted);
    return has_memory ? FOIL_OK : core_out_of_memory();
}

static foil_status keep_include(foil_library *self, foil_source_file *files, const json_t *name) {
    foil_library_desc *desc = &self->base.desc;
    char *path = json_to_text(name);
    char *text = NULL;
    size_t size = 0;
    bool is_known = false;
    foil_status status = path ? find_file(desc, path, &is_known) : core_out_of_memory();
    if (status == FOIL_OK && !is_known)
        status = read_source(path, &text, &size);
    if (text)
        files[desc->file_count++] =
            copy_file(&self->memory, (foil_source_file){path, text, (int64_t)size});
    free(text);
    free(path);
    return self->memory.failed ? core_out_of_memory() : status;
}

/* Makes the descriptor independent of the disk. */
static foil_status keep_includes(foil_library *self) {
    foil_library_desc *desc = &self->base.desc;
    const json_t *includes = json_object_get(self->base.reflection, "includes");
    if (desc->isolated)
        return FOIL_OK;
    foil_source_file *files = arena_array(
        &self->memory, (size_t)desc->file_count + json_array_size(includes), sizeof *files);
    if (!files)
        return core_out_of_memory();
    desc->files = memcpy(files, desc->files, (size_t)desc->file_count * sizeof *files);
    desc->isolated = true;
    foil_status status = FOIL_OK;
    for (size_t i = 0; i < json_array_size(includes) && status == FOIL_OK; i++)
        status = keep_include(self, files, json_array_get(includes, i));
    return status;
}

static foil_status compile(foil_device *device, const foil_library_desc *desc,
                           foil_library **library) {
    foil_library *self = calloc(1, sizeof *self);
    if (!self)
        return core_out_of_memory();
    self->base.id = core_new_id(device);
    foil_status status = copy_desc(self, desc);
    if (status == FOIL_OK)
        status = device->base.ops->library_create(&device->base, &self->base);
    if (status != FOIL_OK) {
        arena_release(&self->memory);
        free(self);
        return status;
    }
    self->device = core_device_retain(device);
    self->references = 1;
    self->info.desc = &self->base.desc;
    status = core_reflect_library(self->base.reflection, &self->memory, &self->info);
    if (status == FOIL_OK)
        status = keep_includes(self);
    if (status == FOIL_OK)
        *library = self;
    else
        foil_library_release(self);
    return status;
}

static foil_status load(foil_device *device, const char *bytes, size_t size, const char *name,
                        foil_library **library) {
    foil_library_desc *desc = NULL;
    foil_status status = core_library_file_parse(bytes, size, name, &desc);
    if (status == FOIL_OK)
        status = foil_library_create(device, desc, library);
    free(desc);
    return status;
}

foil_status foil_library_create(foil_device *device, const foil_library_desc *desc,
                                foil_library **library) {
    if (!library)
        return core_null(CALL, "the result's address");
    *library = NULL;
    foil_status status = desc ? core_device_check(device, CALL) : core_null(CALL, "desc");
    if (status == FOIL_OK)
        status = check_desc(device, desc);
    if (status != FOIL_OK || desc->source)
        return status == FOIL_OK ? compile(device, desc, library) : status;
    char *text = NULL;
    size_t size = 0;
    status = read_source(desc->path, &text, &size);
    if (status != FOIL_OK)
        return status;
    foil_library_desc whole = *desc;
    whole.source = text;
    whole.source_length = (int64_t)size;
    status = core_is_library_file(text, size) ? load(device, text, size, desc->path, library)
                                              : compile(device, &whole, library);
    free(text);
    return status;
}

foil_status foil_library_from_source(foil_device *device, const char *source,
                                     foil_library **library) {
    return foil_library_create(device, &(foil_library_desc){.source = source}, library);
}

foil_status foil_library_from_file(foil_device *device, const char *path, foil_library **library) {
    return foil_library_create(device, &(foil_library_desc){.path = path}, library);
}

foil_status foil_library_deserialize(foil_device *device, const void *data, int64_t length,
                                     foil_library **library) {
    if (!library)
        return core_null(__func__, "the result's address");
    *library = NULL;
    foil_status status = core_device_check(device, __func__);
    if (status == FOIL_OK)
        status = core_check_list(data, length, __func__, "bytes");
    return status == FOIL_OK ? load(device, data, (size_t)length, "the data", library) : status;
}

foil_library *foil_library_retain(foil_library *library) {
    if (library)
        library->references++;
    return library;
}

void foil_library_release(foil_library *library) {
    if (!library || --library->references > 0 || core_device_is_forked(library->device))
        return;
    foil_device *device = library->device;
    device->base.ops->library_destroy(&device->base, &library->base);
    json_decref(library->base.reflection);
    arena_release(&library->memory);
    free(library);
    core_device_release(device);
}

foil_device *foil_library_device(const foil_library *library) {
    return library ? library->device : NULL;
}

const foil_library_info *foil_library_get_info(const foil_library *library) {
    return library ? &library->info : NULL;
}
