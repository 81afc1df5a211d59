#include "emulator/compiler/front/library_file.h"

#include "emulator/compiler/front/module.h"
#include "emulator/compiler/front/sealed.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t checksum;
    char *data;
    loaded_library library;
} kept_library;

enum { KEPT_LIBRARIES = 4 };
static kept_library kept[KEPT_LIBRARIES]; /* the latest first */

void library_file_write(job *work, const char *path, const json_t *contents, bytes bitcode) {
    const char *json = job_own_string(work, json_dumps(contents, JSON_COMPACT));
    job_write(work, path, sealed_make(work, bitcode, (bytes){json, strlen(json)}));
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
    entry->data = file_read(path, &size);
    sealed_parts parts;
    if (!sealed_open((bytes){entry->data, size}, &parts))
        return false;
    entry->checksum = parts.checksum;
    entry->library.bitcode = parts.first;
    entry->library.contents = json_loadb(parts.second.data, parts.second.size, 0, NULL);
    entry->library.module = module_read(entry->library.bitcode, true);
    return entry->library.contents && entry->library.module;
}

const loaded_library *library_file_load(job *work, const char *path) {
    const uint64_t checksum = sealed_peek(work, path);
    size_t index = 0;
    while (index + 1 < KEPT_LIBRARIES && !(kept[index].data && kept[index].checksum == checksum))
        index++;
    if (!kept[index].data || kept[index].checksum != checksum) {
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
