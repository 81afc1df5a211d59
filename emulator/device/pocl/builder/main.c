/* foil-builder: has PoCL compile OpenCL C, and hands over the machine code.
 *
 * It is a process of its own because PoCL aborts on a full disk, writes to standard error, installs
 * signal handlers, keeps kernels mapped, and takes its settings only from the environment. Each
 * line of input gets a line in reply:
 *
 *     {}                                                  {"version": TEXT}
 *     {"source": TEXT, "options": TEXT, "output": PATH}   {"shortcuts": BOOL}
 *
 * or {"error": TEXT, "kind"?: "environment"}. PATH then holds the image that ../code.c describes.
 * With --plain it takes none of the shortcuts in shortcuts.h. */
#include "core/error.h"
#include "emulator/device/pocl/builder/opencl.h"
#include "emulator/device/pocl/builder/shortcuts.h"
#include "support/file.h"
#include "support/json.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    opencl_device pocl;
    char *directory; /* PoCL's cache, which holds one program at a time */
    unsigned builds;
} builder;

static foil_status start(builder *self) {
    self->directory = file_make_temporary_directory("builder-");
    if (!self->directory)
        return core_fail(FOIL_ERROR_UNAVAILABLE, "cannot make a temporary directory: %s",
                         strerror(errno));
    setenv("POCL_CACHE_DIR", self->directory, 1);
    setenv("POCL_KERNEL_CACHE", "1", 1);
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    setenv("POCL_CPU_MAX_CU_COUNT", "1", 1);
    /* A PoCL that has a JIT would otherwise link in memory, and write no shared object. */
    setenv("POCL_CPU_JIT", "0", 1);
    /* PoCL finds the system's linker through PATH. */
    char *path = text_format("%s:/usr/bin:/bin", getenv("PATH") ? getenv("PATH") : "/usr/bin");
    if (path)
        setenv("PATH", path, 1);
    free(path);
    return opencl_open(&self->pocl);
}

/* Some PoCLs link a kernel against their own library, for printf and to reach libm through it. The
 * name of that dependency becomes libm's, so that loading the kernel does not load PoCL. */
static void depend_on_libm(char *object, size_t size) {
    static const char start[] = "\0libpocl.so";
    char *found = memmem(object, size, start, sizeof start - 1);
    if (found)
        memcpy(found + 1, "libm.so.6", sizeof "libm.so.6");
}

/* The dynamic loader knows which file holds an address, so no name of PoCL's is needed. */
static foil_status save_image(const void *entry, const char *output) {
    Dl_info place;
    struct link_map *map = NULL;
    if (!dladdr1(entry, &place, (void **)&map, RTLD_DL_LINKMAP))
        return core_fail(FOIL_ERROR_UNAVAILABLE,
                         "this PoCL keeps its machine code in memory, even with POCL_CPU_JIT=0");
    size_t size = 0;
    char *object = file_read(place.dli_fname, &size);
    if (!object)
        return core_fail_on_file("read", place.dli_fname);
    depend_on_libm(object, size);
    const uint64_t offset = (uintptr_t)entry - map->l_addr;
    text_buffer image = {0};
    text_append(&image, object, size);
    text_append(&image, &offset, sizeof offset);
    const bool saved = !image.failed && file_write_atomic(output, image.data, image.length);
    const foil_status status = saved ? FOIL_OK : core_fail_on_file("write", output);
    text_free(&image);
    free(object);
    return status;
}

static foil_status build(builder *self, const char *source, const char *options,
                         const char *output) {
    /* PoCL would run a program that it has seen from memory, and its file has gone since. */
    char *unique = text_format("%s -DFOIL_BUILD=%u", options, self->builds++);
    if (!unique)
        return core_out_of_memory();
    const void *entry = NULL;
    const foil_status status = opencl_build(&self->pocl, source, unique, &entry);
    free(unique);
    TRY(status);
    return save_image(entry, output);
}

static foil_status answer(builder *self, const json_t *request, json_t **reply) {
    const char *source = json_string_value(json_object_get(request, "source"));
    const char *options = json_string_value(json_object_get(request, "options"));
    if (!source) {
        *reply = json_pack("{so}", "version", json_readable(self->pocl.version));
        return FOIL_OK;
    }
    char *output = json_to_text(json_object_get(request, "output"));
    const foil_status status = options && output
                                   ? build(self, source, options, output)
                                   : core_fail(FOIL_ERROR_DEVICE, "a request was malformed");
    free(output);
    if (file_remove_tree(self->directory))
        file_make_directories(self->directory);
    TRY(status);
    *reply = json_pack("{sb}", "shortcuts", shortcuts_were_taken());
    return FOIL_OK;
}

static void serve(builder *self, foil_status started, const char *line, FILE *replies) {
    json_t *request = json_loads(line, 0, NULL);
    json_t *reply = NULL;
    const foil_status status = started == FOIL_OK ? answer(self, request, &reply) : started;
    if (status != FOIL_OK)
        reply = json_pack("{so ss*}", "error", json_readable(foil_last_error()), "kind",
                          status == FOIL_ERROR_UNAVAILABLE ? "environment" : NULL);
    json_dumpf(reply, replies, JSON_COMPACT);
    fputc('\n', replies);
    fflush(replies);
    json_decref(reply);
    json_decref(request);
}

int main(int argc, char **argv) {
    /* Whatever PoCL or the linker prints must not pass for a reply. */
    FILE *replies = fdopen(dup(STDOUT_FILENO), "we");
    if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return EXIT_FAILURE;
    if (argc < 2 || strcmp(argv[1], "--plain") != 0)
        shortcuts_enable();
    builder self = {0};
    const foil_status started = start(&self);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0)
        serve(&self, started, line, replies);
    if (self.directory)
        file_remove_tree(self.directory);
    _exit(EXIT_SUCCESS); /* PoCL's threads are still running */
}
