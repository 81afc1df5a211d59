/* The file is a hash that identifies it, and then one packed frame: the contents as JSON, NULs up
 * to a whole word, and the bitcode. */
#include "emulator/compiler/driver/library_file.h"

#include "emulator/compiler/base/module.h"
#include "support/json.h"
#include "support/packed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_LIBRARIES = 64, WORD = 4 };

typedef struct {
    loaded_library library;
    uint64_t last_use;
} kept_library;

static kept_library kept[KEPT_LIBRARIES];
static uint64_t use_count;

static void release(loaded_library *library) {
    if (library->module)
        module_release(library->module);
    if (library->kernel_module)
        module_release(library->kernel_module);
    if (library->source.unit)
        clang_close(library->source.unit);
    json_decref(library->contents);
    json_decref(library->conversions);
    json_decref(library->twin);
    free(library->data);
    *library = (loaded_library){0};
}

/* The library's place. Unless it has contents, it is a new one. */
static loaded_library *find(hash128 identity) {
    kept_library *place = kept;
    bool is_known = false;
    for (kept_library *entry = kept; !is_known && entry < kept + KEPT_LIBRARIES; entry++) {
        is_known = entry->library.contents && hash_equal(entry->library.identity, identity);
        if (is_known || entry->last_use < place->last_use)
            place = entry;
    }
    if (!is_known)
        release(&place->library);
    place->library.identity = identity;
    place->last_use = ++use_count;
    return &place->library;
}

static bytes bitcode_in(const char *data, size_t size) {
    const size_t start = (strlen(data) + WORD) / WORD * WORD;
    return start <= size ? (bytes){data + start, size - start} : (bytes){0};
}

loaded_library *library_file_write(job *work, const char *path, json_t *contents,
                                   LLVMModuleRef module) {
    text_buffer *whole = job_text(work), *file = job_text(work);
    text_puts(whole, job_own_string(work, json_to_line(contents, 0)));
    text_append(whole, (const char[WORD]){0}, WORD - (whole->length % WORD));
    const bytes bitcode = module_write(work, module);
    text_append(whole, bitcode.data, bitcode.size);
    const bytes plain = job_text_bytes(work, whole);
    hash128 identity = {0};
    hash_add(&identity, plain.data, plain.size);

    loaded_library *library = find(identity);
    release(library);
    *library = (loaded_library){identity, json_incref(contents), text_take(whole),
                                bitcode_in(plain.data, plain.size), .module = module};
    size_t size = 0;
    const char *frame = job_own_string(work, packed_make(plain.data, plain.size, &size));
    text_append(file, &identity, sizeof identity);
    text_append(file, frame, size);
    job_write(work, path, job_text_bytes(work, file));
    return library;
}

static hash128 read_identity(job *work, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        job_fail(work, "environment", "cannot read '%s': %s", path, strerror(errno));
    hash128 identity = {0};
    const bool is_whole = fread(&identity, sizeof identity, 1, file) == 1;
    fclose(file);
    if (!is_whole)
        job_fail(work, "environment", "the compiled library '%s' is damaged", path);
    return identity;
}

loaded_library *library_file_load(job *work, const char *path) {
    loaded_library *library = find(read_identity(work, path));
    if (library->contents)
        return library;
    const bytes file = job_read(work, path);
    size_t size = 0;
    if (file.size > sizeof(hash128))
        library->data =
            packed_open(file.data + sizeof(hash128), file.size - sizeof(hash128), &size);
    if (library->data) {
        library->bitcode = bitcode_in(library->data, size);
        library->module = module_read(library->bitcode, true);
        library->contents = json_loads(library->data, JSON_ALLOW_NUL, NULL);
    }
    if (library->contents && library->module)
        return library;
    release(library);
    job_fail(work, "environment", "the compiled library '%s' is damaged", path);
}

LLVMModuleRef library_file_module(job *work, loaded_library *library, size_t kernel) {
    const json_t *source = json_object_get(library->contents, "source");
    if (!source)
        return library->module;
    if (library->kernel_module && library->kernel == kernel)
        return library->kernel_module;
    if (library->kernel_module)
        module_release(library->kernel_module);
    library->kernel_module = NULL;
    library->kernel = kernel;
    if (!library->conversions)
        library->conversions = json_array();
    while (!library->kernel_module) {
        if (!library->source.unit) {
            parsed_source *parsed =
                parse_source(sources_from_request(work, source), library->conversions, false);
            library->source = (parsed_source){.unit = parsed->unit};
            parsed->unit = NULL;
        }
        library->kernel_module = clang_generate(library->source.unit, &kernel, 1, false);
        if (!library->kernel_module)
            parse_give_up(work, &library->source, library->conversions);
    }
    return library->kernel_module;
}
