/* The files of the data folder. HASH.zst is one zstd frame, and HASH.patch a chunk_patch and a
 * frame. A file gets its name only once it is whole, so a crash leaves none half written. */
#include "trace/format/store.h"

#include "support/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 1, FILE_NAME_SIZE = 96 };

typedef struct {
    char text[FILE_NAME_SIZE];
} file_name;

chunk_name chunk_name_of(const void *bytes, size_t size) {
    const XXH128_hash_t hash = XXH3_128bits(bytes, size);
    chunk_name name;
    hash_to_hex((hash128){hash.low64, hash.high64}, name.text);
    return name;
}

static file_name file_of(const chunk_name *name, bool is_patch) {
    file_name file;
    (void)snprintf(file.text, sizeof file.text, "%s.%s", name->text, is_patch ? "patch" : "zst");
    return file;
}

bool chunk_name_is_sound(const chunk_name *name) {
    return !name->text[CHUNK_NAME_LENGTH] &&
           strspn(name->text, "0123456789abcdef") == CHUNK_NAME_LENGTH;
}

bool chunk_name_parse(const json_t *json, chunk_name *name) {
    if (json_string_length(json) != CHUNK_NAME_LENGTH)
        return false;
    memcpy(name->text, json_string_value(json), sizeof name->text);
    return chunk_name_is_sound(name);
}

int store_open_file(int folder, const char *trace, const char *name, int64_t *size) {
    /* Without O_NONBLOCK, a named pipe would hang the call. */
    const int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        core_set_error("%s: cannot read %s: %s", trace, name,
                       errno == ELOOP ? "it is a link, which could lead outside the trace"
                                      : strerror(errno));
        return -1;
    }
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        close(file);
        core_set_error("%s: %s is not a regular file", trace, name);
        return -1;
    }
    *size = facts.st_size;
    return file;
}

static bool has_file(const trace_store *store, const chunk_name *name, bool is_patch) {
    return faccessat(store->folder, file_of(name, is_patch).text, F_OK, 0) == 0;
}

int store_depth(const trace_store *store, const chunk_name *name) {
    if (has_file(store, name, false))
        return 0;
    const int file = openat(store->folder, file_of(name, true).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    chunk_patch patch;
    const bool is_read = read(file, &patch, sizeof patch) == sizeof patch;
    close(file);
    return is_read ? patch.depth : -1;
}

/* A patch never replaces one that another process made meanwhile. That could close a circle of
 * patches, or deepen those that are already built on it. */
static bool give_name(int folder, const char *temporary, const chunk_name *name, bool is_patch) {
    const file_name file = file_of(name, is_patch);
    if (!is_patch)
        return renameat(folder, temporary, folder, file.text) == 0;
    return linkat(folder, temporary, folder, file.text, 0) == 0 &&
           unlinkat(folder, temporary, 0) == 0;
}

static bool write_file(int folder, const chunk_name *name, const chunk_patch *patch,
                       const void *frame, size_t size) {
    static atomic_uint counter;
    char temporary[FILE_NAME_SIZE];
    (void)snprintf(temporary, sizeof temporary, "partial-%d-%u", (int)getpid(), counter++);
    const int descriptor =
        openat(folder, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    FILE *file = fdopen(descriptor, "wb");
    bool written = file && (!patch || fwrite(patch, sizeof *patch, 1, file) == 1) &&
                   fwrite(frame, 1, size, file) == size;
    written = (file ? fclose(file) : close(descriptor)) == 0 && written;
    if (written && give_name(folder, temporary, name, patch != NULL))
        return true;
    const int cause = errno;
    unlinkat(folder, temporary, 0);
    errno = cause;
    return false;
}

static foil_status pack_and_write(const trace_store *store, const chunk_name *name,
                                  const chunk_patch *patch, const void *bytes, size_t size) {
    const size_t room = ZSTD_compressBound(size);
    void *packed = malloc(room);
    if (!packed)
        return core_out_of_memory();
    const size_t packed_size = ZSTD_compress(packed, room, bytes, size, COMPRESSION_LEVEL);
    foil_status status = FOIL_OK;
    if (ZSTD_isError(packed_size))
        status = core_out_of_memory();
    else if (!write_file(store->folder, name, patch, packed, packed_size))
        status =
            core_fail(FOIL_ERROR_IO, "cannot record into %s: %s", store->trace, strerror(errno));
    free(packed);
    return status;
}

foil_status store_put_whole(const trace_store *store, const chunk_name *name, const void *bytes,
                            size_t size) {
    return pack_and_write(store, name, NULL, bytes, size);
}

foil_status store_put(const trace_store *store, const void *bytes, size_t size, chunk_name *name) {
    *name = chunk_name_of(bytes, size);
    if (has_file(store, name, false))
        return FOIL_OK;
    /* The host may be writing these bytes, and a chunk must match its name. */
    void *steady = malloc(size);
    if (!steady)
        return core_out_of_memory();
    *name = chunk_name_of(memcpy(steady, bytes, size), size);
    const foil_status status = store_put_whole(store, name, steady, size);
    free(steady);
    return status;
}

/* How many bytes of the page at `start` a patch holds. A chunk's last page may be short. */
static size_t patched_size(const chunk_patch *patch, size_t start, size_t size) {
    const size_t page = start / TRACE_PAGE;
    if (!(patch->pages[page / 8] >> page % 8 & 1))
        return 0;
    return size - start < TRACE_PAGE ? size - start : TRACE_PAGE;
}

bool store_put_patch(const trace_store *store, const chunk_name *name, const chunk_patch *patch,
                     const uint8_t *bytes, size_t size) {
    uint8_t *pages = malloc(size);
    size_t used = 0;
    for (size_t start = 0; pages && start < size; start += TRACE_PAGE) {
        memcpy(pages + used, bytes + start, patched_size(patch, start, size));
        used += patched_size(patch, start, size);
    }
    const bool is_stored = pages && pack_and_write(store, name, patch, pages, used) == FOIL_OK;
    free(pages);
    return is_stored;
}

static foil_status fail_corrupt(const trace_store *store, const chunk_name *name, bool is_patch) {
    return core_fail(FOIL_ERROR_FORMAT, "%s: " TRACE_DATA "/%s is truncated or corrupt",
                     store->trace, file_of(name, is_patch).text);
}

/* Reads a file's patch header, if `patch` is given, and its frame, which may fill `*size` bytes. */
static foil_status read_file(const trace_store *store, const chunk_name *name, chunk_patch *patch,
                             void *bytes, size_t *size) {
    int64_t packed_size = 0;
    const int file = store_open_file(store->folder, store->trace, file_of(name, patch != NULL).text,
                                     &packed_size);
    if (file < 0)
        return FOIL_ERROR_FORMAT;
    packed_size -= patch ? (int64_t)sizeof *patch : 0;
    const bool plausible = packed_size > 0 && packed_size <= ZSTD_COMPRESSBOUND(TRACE_CHUNK);
    void *packed = plausible ? malloc((size_t)packed_size) : NULL;
    const bool intact =
        packed && (!patch || read(file, patch, sizeof *patch) == sizeof *patch) &&
        read(file, packed, (size_t)packed_size) == packed_size &&
        !ZSTD_isError(*size = ZSTD_decompress(bytes, *size, packed, (size_t)packed_size));
    close(file);
    if (plausible && !packed)
        return core_out_of_memory();
    free(packed);
    return intact ? FOIL_OK : fail_corrupt(store, name, patch != NULL);
}

/* Lays a patch's pages over `bytes`, except those that a later patch has, and marks them in `done`.
 */
static bool lay_pages(const chunk_patch *patch, const uint8_t *pages, size_t available,
                      uint8_t *bytes, size_t size, bool done[TRACE_PAGES]) {
    for (size_t start = 0; start < size; start += TRACE_PAGE) {
        const size_t part = patched_size(patch, start, size);
        if (part > available)
            return false;
        if (part && !done[start / TRACE_PAGE])
            memcpy(bytes + start, pages, part);
        done[start / TRACE_PAGE] |= part != 0;
        pages += part;
        available -= part;
    }
    return true;
}

/* Goes from the latest patch back to a whole chunk, which it treats as a patch of every page. */
static foil_status read_patched(const trace_store *store, chunk_name name, uint8_t *bytes,
                                size_t size, uint8_t *scratch) {
    bool done[TRACE_PAGES] = {0};
    for (int depth = 0; depth <= TRACE_MAX_PATCHES; depth++) {
        const bool is_patch = !has_file(store, &name, false) && has_file(store, &name, true);
        chunk_patch patch;
        size_t available = size;
        memset(patch.pages, 0xff, sizeof patch.pages);
        TRY(read_file(store, &name, is_patch ? &patch : NULL, scratch, &available));
        if (!lay_pages(&patch, scratch, available, bytes, size, done))
            return fail_corrupt(store, &name, is_patch);
        if (!is_patch)
            return FOIL_OK;
        chunk_name base = {""};
        memcpy(base.text, patch.base, sizeof patch.base);
        if (!chunk_name_is_sound(&base))
            break;
        name = base;
    }
    return fail_corrupt(store, &name, true);
}

foil_status store_get(const trace_store *store, const chunk_name *name, void *bytes, size_t size) {
    const bool is_patch = !has_file(store, name, false) && has_file(store, name, true);
    size_t filled = size;
    if (is_patch) {
        uint8_t *scratch = malloc(size);
        const foil_status status =
            scratch ? read_patched(store, *name, bytes, size, scratch) : core_out_of_memory();
        free(scratch);
        TRY(status);
    } else {
        TRY(read_file(store, name, NULL, bytes, &filled));
    }
    if (filled != size || strcmp(chunk_name_of(bytes, size).text, name->text) != 0)
        return fail_corrupt(store, name, is_patch);
    return FOIL_OK;
}
