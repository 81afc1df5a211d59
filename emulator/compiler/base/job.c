#include "emulator/compiler/base/job.h"

#include "support/file.h"
#include "support/hex.h"
#include "support/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct job_cleanup {
    job_cleanup *earlier;
    void *thing;
    void (*release)(void *);
};

static json_t *attempt(job *work, json_t *(*body)(job *, const json_t *), const json_t *request) {
    if (setjmp(work->failed) == 0)
        return body(work, request);
    return json_pack("{s:o, s:s}", "error", json_readable(work->failure), "kind",
                     work->failure_kind);
}

json_t *job_run(job_setup *setup, json_t *(*body)(job *work, const json_t *request),
                const json_t *request) {
    job work = {
        .setup = setup, .failure_kind = "environment", .failure = "the compiler ran out of memory"};
    work.memory.exhausted = &work.failed;
    json_t *reply = attempt(&work, body, request);
    for (const job_cleanup *cleanup = work.cleanups; cleanup; cleanup = cleanup->earlier)
        cleanup->release(cleanup->thing);
    arena_release(&work.memory);
    return reply;
}

void job_fail(job *work, const char *kind, const char *format, ...) {
    text_buffer *text = job_text(work);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
    work->failure = job_text_bytes(work, text).data;
    work->failure_kind = kind;
    longjmp(work->failed, 1);
}

void *job_own(job *work, void *thing, void (*release)(void *)) {
    if (!thing)
        longjmp(work->failed, 1);
    job_cleanup *cleanup = JOB_NEW(work, job_cleanup, 1);
    *cleanup = (job_cleanup){work->cleanups, thing, release};
    work->cleanups = cleanup;
    return thing;
}

char *job_own_string(job *work, char *string) {
    return job_own(work, string, free);
}

static void release_json(void *json) {
    json_decref(json);
}

json_t *job_own_json(job *work, json_t *json) {
    return job_own(work, json, release_json);
}

static void close_descriptor(void *descriptor) {
    if (*(int *)descriptor >= 0)
        close(*(int *)descriptor);
}

int job_own_descriptor(job *work, int descriptor) {
    *(int *)job_own(work, JOB_NEW(work, int, 1), close_descriptor) = descriptor;
    return descriptor;
}

const char *job_memory_file(job *work) {
    const int descriptor = job_own_descriptor(work, memfd_create("foil-mslc", MFD_CLOEXEC));
    if (descriptor < 0)
        job_fail(work, "environment", "cannot make a file in memory: %s", strerror(errno));
    const char *path = JOB_FORMAT(work, "/proc/self/fd/%d", descriptor);
    if (access(path, F_OK) != 0)
        job_fail(work, "environment", "Foil's compiler needs /proc, which is not mounted");
    return path;
}

static void release_text(void *text) {
    text_free(text);
}

text_buffer *job_text(job *work) {
    return job_own(work, JOB_NEW(work, text_buffer, 1), release_text);
}

bytes job_text_bytes(job *work, const text_buffer *text) {
    if (text->failed)
        longjmp(work->failed, 1);
    return (bytes){text_string(text), text->length};
}

bytes job_read(job *work, const char *path) {
    size_t size = 0;
    char *contents = file_read(path, &size);
    if (!contents)
        job_fail(work, "environment", "cannot read '%s': %s", path, strerror(errno));
    return (bytes){job_own_string(work, contents), size};
}

void job_write(job *work, const char *path, bytes contents) {
    FILE *file = fopen(path, "wbe");
    const bool written = file && fwrite(contents.data, 1, contents.size, file) == contents.size;
    if (!file || fclose(file) != 0 || !written)
        job_fail(work, "environment", "cannot write '%s': %s", path, strerror(errno));
}

bytes job_bytes_from_hex(job *work, const char *digits) {
    const size_t length = digits ? strlen(digits) : 0;
    char *data = JOB_NEW(work, char, (length / 2) + 1);
    if (!digits || !hex_decode(data, digits, length))
        job_fail(work, "request", "expected pairs of hexadecimal digits");
    return (bytes){data, length / 2};
}

bytes job_bytes_from_json(job *work, const json_t *json) {
    if (!json || json_is_string(json))
        return (bytes){json_string_value(json), json_string_length(json)};
    return job_bytes_from_hex(work, json_string_value(json_object_get(json, "hex")));
}

const char *job_required(job *work, const json_t *request, const char *key) {
    const char *string = job_bytes_from_json(work, json_object_get(request, key)).data;
    if (!string)
        job_fail(work, "request", "the request lacks \"%s\"", key);
    return string;
}
