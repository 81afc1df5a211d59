#include "metal/headers.h"

#include "core/error.h"
#include "metal/directives.h"
#include "support/encoding.h"
#include "support/file.h"
#include "support/kernel_headers.h"
#include "support/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_HEADER = 64 << 20 };

static foil_status add(metal_headers *headers, const char *path, const char *bytes, size_t size,
                       metal_header **added) {
    metal_header *header = calloc(1, sizeof *header);
    if (!header)
        return core_out_of_memory();
    header->next = headers->latest;
    header->number = header->next ? header->next->number + 1 : 0;
    headers->latest = header;
    header->path = strdup(path);
    header->identity = path_absolute(path);
    header->text = encoding_to_utf8(bytes, size, &header->length);
    if (!header->path || !header->identity || !header->text)
        return core_out_of_memory();
    /* The compiler takes a NUL for a space, but it would end the string that Metal is given. */
    for (size_t i = 0; i < header->length; i++)
        if (!header->text[i])
            header->text[i] = ' ';
    header->guard = directive_find_guard(header->text, header->length);
    header->is_once = directive_has_pragma_once(header->text, header->length, header->guard);
    *added = header;
    return FOIL_OK;
}

foil_status metal_headers_add_main(metal_headers *headers, metal_header **header) {
    const foil_library_desc *desc = headers->desc;
    return add(headers, desc->path, desc->source, (size_t)desc->source_length, header);
}

static foil_status find_among_given(metal_headers *headers, const char *path, const char *identity,
                                    metal_header **header) {
    for (int64_t i = 0; i < headers->desc->file_count; i++) {
        const foil_source_file *file = &headers->desc->files[i];
        char *other = path_absolute(file->path);
        if (!other)
            return core_out_of_memory();
        const bool is_same = strcmp(identity, other) == 0;
        free(other);
        if (is_same)
            return add(headers, path, file->text, (size_t)file->length, header);
    }
    return FOIL_OK;
}

static foil_status find_on_disk(metal_headers *headers, const char *path, metal_header **header) {
    if (!file_exists(path) || file_is_directory(path))
        return FOIL_OK;
    size_t size = 0;
    char *bytes = file_read_at_most(path, LARGEST_HEADER, &size);
    if (!bytes)
        return core_fail(errno == ENOMEM ? FOIL_ERROR_MEMORY : FOIL_ERROR_COMPILE,
                         "cannot read the included file %s: %s", path, strerror(errno));
    const foil_status status = add(headers, path, bytes, size, header);
    free(bytes);
    return status;
}

static foil_status find_in(metal_headers *headers, const char *directory, const char *name,
                           metal_header **header) {
    char *path = path_join(strcmp(directory, ".") == 0 ? "" : directory, name);
    char *identity = path ? path_absolute(path) : NULL;
    foil_status status = identity ? FOIL_OK : core_out_of_memory();
    for (metal_header *known = headers->latest; identity && known; known = known->next)
        if (!known->is_built_in && strcmp(known->identity, identity) == 0)
            *header = known;
    if (status == FOIL_OK && !*header)
        status = find_among_given(headers, path, identity, header);
    if (status == FOIL_OK && !*header && !headers->desc->isolated)
        status = find_on_disk(headers, path, header);
    free(identity);
    free(path);
    return status;
}

static foil_status find_built_in(metal_headers *headers, const char *name, metal_header **header) {
    for (metal_header *known = headers->latest; known; known = known->next)
        if (known->is_built_in && strcmp(known->path, name) == 0)
            *header = known;
    for (size_t i = 0; !*header && i < kernel_header_count; i++) {
        const embedded_header *file = &kernel_headers[i];
        if (strcmp(file->name, name) != 0)
            continue;
        const foil_status status = add(headers, name, file->text, strlen(file->text), header);
        if (status != FOIL_OK)
            return status;
        (*header)->is_built_in = true;
    }
    return FOIL_OK;
}

foil_status metal_headers_find(metal_headers *headers, const metal_header *includer,
                               const char *name, metal_header **header) {
    *header = NULL;
    foil_status status = FOIL_OK;
    if (name[0] == '/' || (includer && !includer->is_built_in)) {
        char *directory = path_directory(includer ? includer->path : name);
        status = directory ? find_in(headers, directory, name, header) : core_out_of_memory();
        free(directory);
    }
    const foil_library_desc *desc = headers->desc;
    for (int64_t i = 0; status == FOIL_OK && !*header && i < desc->include_dir_count; i++)
        status = find_in(headers, desc->include_dirs[i], name, header);
    return status == FOIL_OK && !*header ? find_built_in(headers, name, header) : status;
}

void metal_headers_free(metal_headers *headers) {
    while (headers->latest) {
        metal_header *header = headers->latest;
        headers->latest = header->next;
        free(header->path);
        free(header->identity);
        free(header->text);
        free(header->guard);
        free(header);
    }
}
