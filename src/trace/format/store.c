#include "trace/format/store.h"

#include "support/hash.h"
#include "trace/format/format.h"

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

static chunk_name name_of(const void *bytes, size_t size) {
    const XXH128_hash_t hash = XXH3_128bits(bytes, size);
    chunk_name name;
    hash_to_hex((hash128){hash.low64, hash.high64}, name.text);
    return name;
}

static file_name file_of(const chunk_name *name) {
    file_name file;
    (void)snprintf(file.text, sizeof file.text, "%s.zst", name->text);
    return file;
}

bool chunk_name_parse(const json_t *json, chunk_name *name) {
    const char *text = json_string_value(json);
    if (json_string_length(json) != CHUNK_NAME_LENGTH ||
        strspn(text, "0123456789abcdef") != CHUNK_NAME_LENGTH)
        return false;
    memcpy(name->text, text, sizeof name->text);
    return true;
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

/* The chunk gets its name only once it is whole, so a crash leaves none half written. */
static bool write_chunk(int folder, const char *name, const void *bytes, size_t size) {
    static atomic_uint counter;
    char temporary[FILE_NAME_SIZE];
    (void)snprintf(temporary, sizeof temporary, "partial-%d-%u", (int)getpid(), counter++);
    const int descriptor =
        openat(folder, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    FILE *file = fdopen(descriptor, "wb");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    written = (file ? fclose(file) : close(descriptor)) == 0 && written;
    if (written && renameat(folder, temporary, folder, name) == 0)
        return true;
    const int cause = errno;
    unlinkat(folder, temporary, 0);
    errno = cause;
    return false;
}

static foil_status pack_and_write(const trace_store *store, const void *bytes, size_t size,
                                  const chunk_name *name) {
    const size_t room = ZSTD_compressBound(size);
    void *packed = malloc(room);
    if (!packed)
        return core_out_of_memory();
    const size_t packed_size = ZSTD_compress(packed, room, bytes, size, COMPRESSION_LEVEL);
    foil_status status = FOIL_OK;
    if (ZSTD_isError(packed_size))
        status = core_out_of_memory();
    else if (!write_chunk(store->folder, file_of(name).text, packed, packed_size))
        status =
            core_fail(FOIL_ERROR_IO, "cannot record into %s: %s", store->trace, strerror(errno));
    free(packed);
    return status;
}

foil_status store_put(const trace_store *store, const void *bytes, size_t size, chunk_name *name) {
    *name = name_of(bytes, size);
    if (faccessat(store->folder, file_of(name).text, F_OK, 0) == 0)
        return FOIL_OK;
    /* The host may be writing these bytes, and a chunk must match its name. */
    void *steady = malloc(size);
    if (!steady)
        return core_out_of_memory();
    *name = name_of(memcpy(steady, bytes, size), size);
    const foil_status status = pack_and_write(store, steady, size, name);
    free(steady);
    return status;
}

foil_status store_get(const trace_store *store, const chunk_name *name, void *bytes, size_t size) {
    const file_name file = file_of(name);
    int64_t packed_size = 0;
    const int descriptor = store_open_file(store->folder, store->trace, file.text, &packed_size);
    if (descriptor < 0)
        return FOIL_ERROR_FORMAT;

    const bool plausible = packed_size > 0 && packed_size <= ZSTD_COMPRESSBOUND(TRACE_CHUNK);
    void *packed = plausible ? malloc((size_t)packed_size) : NULL;
    const bool intact = packed && read(descriptor, packed, (size_t)packed_size) == packed_size &&
                        ZSTD_decompress(bytes, size, packed, (size_t)packed_size) == size &&
                        strcmp(name_of(bytes, size).text, name->text) == 0;
    close(descriptor);
    if (plausible && !packed)
        return core_out_of_memory();
    free(packed);
    if (!intact)
        return core_fail(FOIL_ERROR_FORMAT, "%s: " TRACE_DATA "/%s is truncated or corrupt",
                         store->trace, file.text);
    return FOIL_OK;
}
