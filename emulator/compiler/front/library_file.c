#include "emulator/compiler/front/library_file.h"

#include "emulator/compiler/front/module.h"
#include "support/file.h"
#include "support/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t checksum; /* of all that follows it */
    uint64_t bitcode_size;
} file_header;

typedef struct {
    uint64_t checksum;
    char *data;
    loaded_library library;
} kept_library;

enum { KEPT_LIBRARIES = 4 };
static kept_library kept[KEPT_LIBRARIES]; /* the latest first */

void library_file_write(job *work, const char *path, const json_t *contents, bytes bitcode) {
    text_buffer *file = job_text(work);
    text_append(file, &(file_header){0, bitcode.size}, sizeof(file_header));
    text_append(file, bitcode.data, bitcode.size);
    text_puts(file, job_own_string(work, json_dumps(contents, JSON_COMPACT)));
    const bytes whole = job_text_bytes(work, file);
    const uint64_t sum = hash_bytes(whole.data + sizeof sum, whole.size - sizeof sum);
    memcpy(file->data, &sum, sizeof sum);
    job_write(work, path, whole);
}

static void release(kept_library *entry) {
    if (entry->library.module)
        module_release(entry->library.module);
    json_decref((json_t *)entry->library.contents);
    free(entry->data);
    *entry = (kept_library){0};
}

static bool read_whole(const char *path, kept_library *entry) {
    size_t size = 0;
    file_header header;
    entry->data = file_read(path, &size);
    if (!entry->data || size < sizeof header)
        return false;
    memcpy(&header, entry->data, sizeof header);
    entry->checksum = header.checksum;
    if (header.checksum != hash_bytes(entry->data + sizeof(uint64_t), size - sizeof(uint64_t)))
        return false;
    entry->library.bitcode = (bytes){entry->data + sizeof header, header.bitcode_size};
    entry->library.contents =
        json_loads(entry->data + sizeof header + header.bitcode_size, 0, NULL);
    entry->library.module = module_read(entry->library.bitcode, true);
    return entry->library.contents && entry->library.module;
}

const loaded_library *library_file_load(job *work, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        job_fail(work, "environment", "cannot read '%s': %s", path, strerror(errno));
    uint64_t checksum = 0;
    const bool has_checksum = fread(&checksum, sizeof checksum, 1, file) == 1;
    fclose(file);
    size_t index = 0;
    while (index + 1 < KEPT_LIBRARIES && !(kept[index].data && kept[index].checksum == checksum))
        index++;
    if (!has_checksum || !kept[index].data || kept[index].checksum != checksum) {
        release(&kept[index]);
        if (!read_whole(path, &kept[index])) {
            release(&kept[index]);
            job_fail(work, "environment", "the compiled library '%s' is damaged", path);
        }
    }
    const kept_library found = kept[index];
    memmove(kept + 1, kept, index * sizeof *kept);
    kept[0] = found;
    return &kept[0].library;
}

void library_file_forget(void) {
    for (size_t i = 0; i < KEPT_LIBRARIES; i++)
        release(&kept[i]);
}
