#include "emulator/device/helpers.h"

#include "core/error.h"
#include "emulator/device/cache_store.h"
#include "emulator/device/host_state.h"
#include "emulator/device/opencl.h"
#include "emulator/device/process.h"
#include "emulator/device/toolchain.h"
#include "emulator/device/workdir.h"
#include "support/json.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_HELPERS = 16 };

typedef struct {
    process child;
    bool busy;
} helper;

static const char *const names[HELPER_KINDS] = {
    "the compiler (foil-mslc)", "PoCL's compiler (foil-builder)", "PoCL's compiler (foil-builder)"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
static helper helpers[HELPER_KINDS][MAX_HELPERS];
static int holders;
static bool exiting;

/* Runs before the work directory is removed, so that nothing is still writing there. */
static void kill_at_exit(void) {
    if (opencl_is_forked())
        return;
    pthread_mutex_lock(&lock);
    exiting = true;
    for (int kind = 0; kind < HELPER_KINDS; kind++)
        for (int i = 0; i < MAX_HELPERS; i++)
            process_kill(&helpers[kind][i].child);
    pthread_mutex_unlock(&lock);
}

static void prepare_process(void) {
    atexit(kill_at_exit);
    workdir_sweep();
}

static foil_status start_compiler(process *child, const toolchain *tools) {
    const char *cache = NULL;
    foil_status status = workdir_get(&cache);
    char *store = cache_store_make();
    const char *const arguments[] = {
        tools->compiler, "--serve", "--data", tools->data, "--cache", store ? store : cache, NULL};
    if (status == FOIL_OK)
        status = process_start(child, arguments);
    free(store);
    return status;
}

/* Called with the lock held. */
static foil_status start(helper *self, helper_kind kind) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (self->child.pid > 0)
        return FOIL_OK;
    if (exiting)
        return core_fail(FOIL_ERROR_CANCELLED, "the program is exiting");
    pthread_once(&once, prepare_process);
    const toolchain *tools = NULL;
    const foil_status status = toolchain_get(&tools);
    if (status != FOIL_OK)
        return status;
    if (kind == HELPER_COMPILER)
        return start_compiler(&self->child, tools);
    const char *const arguments[] = {tools->builder,
                                     kind == HELPER_PLAIN_BUILDER ? "--plain" : NULL, NULL};
    return process_start(&self->child, arguments);
}

static helper *find_idle(helper_kind kind) {
    const int cores = host_core_count();
    for (int i = 0; i < MAX_HELPERS && i < cores; i++)
        if (!helpers[kind][i].busy)
            return &helpers[kind][i];
    return NULL;
}

static foil_status exchange(helper_kind kind, const char *request, text_buffer *reply) {
    helper *self = NULL;
    pthread_mutex_lock(&lock);
    while (!(self = find_idle(kind)))
        pthread_cond_wait(&freed, &lock);
    foil_status status = start(self, kind);
    process child = self->child;
    self->busy = true;
    pthread_mutex_unlock(&lock);

    if (status == FOIL_OK)
        status = process_exchange(&child, names[kind], request, reply);

    pthread_mutex_lock(&lock);
    *self = (helper){.child = child};
    pthread_cond_broadcast(&freed);
    pthread_mutex_unlock(&lock);
    return status;
}

static foil_status status_of_error(const char *kind) {
    if (kind && strcmp(kind, "compile") == 0)
        return FOIL_ERROR_COMPILE;
    if (kind && strcmp(kind, "unsupported") == 0)
        return FOIL_ERROR_UNSUPPORTED;
    if (kind && strcmp(kind, "environment") == 0)
        return FOIL_ERROR_UNAVAILABLE;
    return FOIL_ERROR_DEVICE;
}

static foil_status parse_reply(helper_kind kind, const text_buffer *line, json_t **reply) {
    json_error_t why;
    json_t *parsed = json_loadb(line->data, line->length, JSON_ALLOW_NUL, &why);
    if (!parsed && line->data[0] == '{')
        return core_out_of_memory();
    if (!parsed)
        return core_fail(FOIL_ERROR_DEVICE, "%s gave a reply that is not JSON: %.200s", names[kind],
                         line->data);
    const json_t *error = json_object_get(parsed, "error");
    if (!error) {
        *reply = parsed;
        return FOIL_OK;
    }
    const char *message = json_is_string(error) ? json_string_value(error) : "no cause was given";
    size_t length = strlen(message);
    while (length > 0 && message[length - 1] == '\n')
        length--;
    core_set_error("%.*s", (int)length, message);
    const foil_status status = status_of_error(json_string_value(json_object_get(parsed, "kind")));
    json_decref(parsed);
    return status;
}

foil_status helpers_call(helper_kind kind, const json_t *request, json_t **reply) {
    *reply = NULL;
    foil_status status = opencl_check_process();
    if (status != FOIL_OK)
        return status;
    char *text = json_to_line(request, 0);
    if (!text)
        return core_out_of_memory();
    text_buffer line = {0};
    status = exchange(kind, text, &line);
    if (status == FOIL_ERROR_DEVICE) { /* it may have been killed for no fault of this request */
        text_free(&line);
        status = exchange(kind, text, &line);
    }
    if (status == FOIL_OK)
        status = parse_reply(kind, &line, reply);
    text_free(&line);
    free(text);
    return status == FOIL_ERROR_TIMEOUT ? FOIL_ERROR_COMPILE : status;
}

void helpers_start_early(helper_kind kind) {
    pthread_mutex_lock(&lock);
    if (!helpers[kind][0].busy)
        start(&helpers[kind][0], kind);
    pthread_mutex_unlock(&lock);
}

void helpers_hold(void) {
    pthread_mutex_lock(&lock);
    holders++;
    pthread_mutex_unlock(&lock);
}

void helpers_let_go(void) {
    if (opencl_is_forked())
        return;
    pthread_mutex_lock(&lock);
    if (--holders == 0)
        for (int kind = 0; kind < HELPER_KINDS; kind++)
            for (int i = 0; i < MAX_HELPERS; i++)
                process_stop(&helpers[kind][i].child);
    pthread_mutex_unlock(&lock);
}
