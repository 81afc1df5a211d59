#include "emulator/compiler/front/sealed.h"

#include "support/hash.h"

#include <errno.h>
#include <string.h>

typedef struct {
    uint64_t checksum; /* of all that follows it */
    uint64_t first_size;
} file_header;

static uint64_t checksum_of(bytes file) {
    return hash_bytes(file.data + sizeof(uint64_t), file.size - sizeof(uint64_t));
}

bytes sealed_make(job *work, bytes first, bytes second) {
    text_buffer *file = job_text(work);
    text_append(file, &(file_header){0, first.size}, sizeof(file_header));
    text_append(file, first.data, first.size);
    text_append(file, second.data, second.size);
    const bytes whole = job_text_bytes(work, file);
    const uint64_t checksum = checksum_of(whole);
    memcpy(file->data, &checksum, sizeof checksum);
    return whole;
}

bool sealed_open(bytes file, sealed_parts *parts) {
    file_header header;
    if (!file.data || file.size < sizeof header)
        return false;
    memcpy(&header, file.data, sizeof header);
    const size_t size = file.size - sizeof header;
    if (header.checksum != checksum_of(file) || header.first_size > size)
        return false;
    const char *first = file.data + sizeof header;
    *parts = (sealed_parts){header.checksum,
                            {first, header.first_size},
                            {first + header.first_size, size - header.first_size}};
    return true;
}

uint64_t sealed_peek(job *work, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        job_fail(work, "environment", "cannot read '%s': %s", path, strerror(errno));
    uint64_t checksum = 0;
    const bool is_whole = fread(&checksum, sizeof checksum, 1, file) == 1;
    fclose(file);
    return is_whole ? checksum : 0;
}
