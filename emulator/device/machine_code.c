#include "emulator/device/machine_code.h"

#include "core/error.h"
#include "core/thread.h"
#include "emulator/device/cache.h"
#include "emulator/device/helpers.h"
#include "emulator/device/host_state.h"
#include "emulator/device/workdir.h"
#include "support/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#define BUILD_OPTIONS "-w -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"

static const char entry_source[] = {
#include "emulator/device/builder/entry.cl.embed"
};

struct machine_code {
    hash128 key;
    const char *options;
    /* Each stage is freed once the next exists. Only the thread that set `busy` touches them. */
    char *source;
    void *binary;
    size_t binary_size;
    _Atomic(opencl_program *) program;

    bool busy, queued;
    TAILQ_ENTRY(machine_code) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, machine_code) backlog = TAILQ_HEAD_INITIALIZER(backlog);
static int background_threads;

hash128 machine_code_source_key(const char *source) {
    hash128 key = {0};
    hash_add_string(&key, source);
    return key;
}

static machine_code *create(hash128 key, bool keep_denormals) {
    machine_code *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->options = keep_denormals ? BUILD_OPTIONS : BUILD_OPTIONS " -cl-denorms-are-zero";
    hash_add_string(&key, entry_source);
    hash_add_string(&key, self->options);
    hash_add_string(&key, opencl_get_facts()->identity);
    self->key = key;
    self->binary = cache_read(key, &self->binary_size);
    return self;
}

static foil_status call_builder(const machine_code *self, const char *output) {
    json_t *request = json_pack("{ss+ ss ss}", "source", self->source, entry_source, "options",
                                self->options, "output", output);
    json_t *reply = NULL;
    foil_status status = helpers_call(HELPER_BUILDER, request, &reply);
    if (status == FOIL_ERROR_DEVICE)
        status = helpers_call(HELPER_PLAIN_BUILDER, request, &reply);
    json_decref(reply);
    json_decref(request);
    return status;
}

static foil_status build(machine_code *self) {
    char *output = NULL;
    foil_status status = workdir_new_path(&output);
    if (status != FOIL_OK)
        return status;
    status = call_builder(self, output);
    if (status == FOIL_OK && !(self->binary = file_read(output, &self->binary_size)))
        status = errno == ENOMEM
                     ? core_out_of_memory()
                     : core_fail(FOIL_ERROR_IO, "cannot read '%s': %s", output, strerror(errno));
    unlink(output);
    free(output);
    if (status != FOIL_OK)
        return status;
    cache_write(self->key, self->binary, self->binary_size);
    free(self->source);
    self->source = NULL;
    return FOIL_OK;
}

static foil_status build_and_load(machine_code *self) {
    foil_status status = self->binary ? FOIL_OK : build(self);
    opencl_program *program = NULL;
    if (status == FOIL_OK)
        status = opencl_program_load(self->binary, self->binary_size, self->options, &program);
    if (status != FOIL_OK)
        return status;
    free(self->binary);
    self->binary = NULL;
    self->program = program;
    return FOIL_OK;
}

/* The next two are called with the lock held. */

static void await_turn(machine_code *self) {
    while (self->busy)
        pthread_cond_wait(&finished, &lock);
    if (self->queued)
        TAILQ_REMOVE(&backlog, self, link);
    self->queued = false;
}

static foil_status work_unlocked(machine_code *self, foil_status (*work)(machine_code *)) {
    self->busy = true;
    pthread_mutex_unlock(&lock);
    const foil_status status = work(self);
    pthread_mutex_lock(&lock);
    self->busy = false;
    pthread_cond_broadcast(&finished);
    return status;
}

/* A failure here is met again, and returned, by whoever waits for the code. */
static void *build_backlog(void *unused) {
    pthread_mutex_lock(&lock);
    while (!TAILQ_EMPTY(&backlog)) {
        machine_code *next = TAILQ_FIRST(&backlog);
        await_turn(next);
        work_unlocked(next, build);
    }
    background_threads--;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void build_in_background(machine_code *self) {
    pthread_t thread;
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&backlog, self, link);
    self->queued = true;
    if (background_threads < host_core_count() && core_start_thread(&thread, build_backlog, NULL)) {
        pthread_detach(thread);
        background_threads++;
    }
    pthread_mutex_unlock(&lock);
}

machine_code *machine_code_from_cache(hash128 source_key, bool keep_denormals) {
    machine_code *self = create(source_key, keep_denormals);
    if (self && self->binary)
        return self;
    free(self);
    return NULL;
}

machine_code *machine_code_start(const char *source, bool keep_denormals) {
    machine_code *self = create(machine_code_source_key(source), keep_denormals);
    if (!self || self->binary)
        return self;
    self->source = strdup(source);
    if (!self->source) {
        free(self);
        return NULL;
    }
    build_in_background(self);
    return self;
}

foil_status machine_code_wait(machine_code *code, opencl_program **program) {
    *program = code->program;
    if (*program)
        return FOIL_OK;
    pthread_mutex_lock(&lock);
    await_turn(code);
    const foil_status status = code->program ? FOIL_OK : work_unlocked(code, build_and_load);
    pthread_mutex_unlock(&lock);
    *program = code->program;
    return status;
}

void machine_code_destroy(machine_code *code) {
    /* After a fork, no thread is left to finish a build. */
    if (!code || opencl_is_forked())
        return;
    pthread_mutex_lock(&lock);
    await_turn(code);
    pthread_mutex_unlock(&lock);
    opencl_program_destroy(code->program);
    free(code->binary);
    free(code->source);
    free(code);
}
