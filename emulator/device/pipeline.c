/* Pipelines: one translation for each variant that the dispatches need. */
#include "emulator/device/emulator.h"

#include "emulator/device/cache.h"
#include "emulator/device/helpers.h"
#include "emulator/device/machine_code.h"
#include "emulator/device/requests.h"
#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct variant {
    emu_variant id;
    json_t *reflection;
    emu_program *program;
    machine_code *code;
    struct variant *next;
} variant;

typedef struct {
    pthread_mutex_t adding;
    _Atomic(variant *) variants; /* only ever added to, so reading needs no lock */
} translated_pipeline;

static void variant_destroy(variant *self) {
    machine_code_destroy(self->code);
    if (self->program)
        emu_program_destroy(self->program);
    json_decref(self->reflection);
    free(self);
}

static const char *dump_directory(void) {
    const char *directory = getenv("FOIL_DUMP");
    return directory && directory[0] ? directory : NULL;
}

static foil_status dump(const char *kernel, const char *source) {
    const char *directory = dump_directory();
    if (!directory)
        return FOIL_OK;
    char hash[HASH_HEX_SIZE];
    hash_to_hex(machine_code_source_key(source), hash);
    char *path = text_format("%s/%.200s-%.8s.cl", directory, kernel, hash);
    if (!path)
        return core_out_of_memory();
    for (char *slash = path + strlen(directory) + 1; (slash = strchr(slash, '/'));)
        *slash = '_';
    foil_status status = FOIL_OK;
    if (!file_make_directories(directory) || !file_write_atomic(path, source, strlen(source)))
        status =
            core_fail(FOIL_ERROR_IO, "FOIL_DUMP: cannot write '%s': %s", path, strerror(errno));
    free(path);
    return status;
}

/* A cached translation has the key of its source in place of the text, so it is of use only while
 * the binary is cached too. */
static json_t *find_translation(variant *self, hash128 key, bool keep_denormals) {
    json_t *translation = dump_directory() ? NULL : cache_read_json(key);
    hash128 source_key;
    if (cache_key_from_json(json_object_get(translation, "source"), &source_key))
        self->code = machine_code_from_cache(source_key, keep_denormals);
    if (self->code)
        return translation;
    json_decref(translation);
    return NULL;
}

static foil_status translate(backend_pipeline *pipeline, json_t *request, json_t **translation) {
    const char *library_file = NULL;
    helpers_start_early(HELPER_BUILDER);
    const foil_status status = emulator_library_file(pipeline->library, &library_file);
    if (status != FOIL_OK)
        return status;
    if (!request_place_pipeline(request, library_file))
        return core_out_of_memory();
    return helpers_call(HELPER_COMPILER, request, translation);
}

static foil_status build_and_store(variant *self, const char *kernel, json_t *translation,
                                   hash128 key, bool keep_denormals) {
    const char *source = json_string_value(json_object_get(translation, "source"));
    if (!source)
        return core_fail(FOIL_ERROR_DEVICE, "the compiler gave no code for '%s'", kernel);
    const foil_status status = dump(kernel, source);
    if (status != FOIL_OK)
        return status;
    self->code = machine_code_start(source, keep_denormals);
    if (!self->code)
        return core_out_of_memory();
    const hash128 source_key = machine_code_source_key(source);
    if (json_object_set_new(translation, "source", cache_key_to_json(source_key)) == 0)
        cache_write_json(key, translation);
    return FOIL_OK;
}

static foil_status variant_fill(variant *self, backend_pipeline *pipeline, bool keep_denormals) {
    json_t *request = request_for_pipeline(&pipeline->desc, self->id);
    hash128 key = emulator_library_key(pipeline->library);
    foil_status status =
        request && cache_key_add_json(&key, request) ? FOIL_OK : core_out_of_memory();
    json_t *translation = status == FOIL_OK ? find_translation(self, key, keep_denormals) : NULL;
    if (status == FOIL_OK && !translation) {
        status = translate(pipeline, request, &translation);
        if (status == FOIL_OK)
            status = build_and_store(self, pipeline->desc.kernel, translation, key, keep_denormals);
    }
    if (status == FOIL_OK) {
        self->reflection = json_incref(json_object_get(translation, "reflection"));
        self->program = emu_program_create(json_object_get(translation, "program"), self->id);
        if (!self->program)
            status = core_fail(FOIL_ERROR_MEMORY, "out of host memory, or the compiler's "
                                                  "description of a kernel is malformed");
    }
    json_decref(translation);
    json_decref(request);
    return status;
}

static variant *find_variant(translated_pipeline *self, emu_variant id) {
    variant *found = self->variants;
    while (found && found->id != id)
        found = found->next;
    return found;
}

static foil_status add_variant(backend_pipeline *pipeline, emu_variant id, bool keep_denormals,
                               variant **added) {
    translated_pipeline *self = pipeline->state;
    variant *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return core_out_of_memory();
    *fresh = (variant){.id = id, .next = self->variants};
    const foil_status status = variant_fill(fresh, pipeline, keep_denormals);
    if (status != FOIL_OK) {
        variant_destroy(fresh);
        return status;
    }
    self->variants = *added = fresh;
    return FOIL_OK;
}

static foil_status get_variant(backend_pipeline *pipeline, emu_variant id,
                               const emu_options *options, variant **found) {
    translated_pipeline *self = pipeline->state;
    *found = find_variant(self, id);
    if (*found)
        return FOIL_OK;
    pthread_mutex_lock(&self->adding);
    *found = find_variant(self, id);
    const foil_status status =
        *found ? FOIL_OK : add_variant(pipeline, id, options->keep_denormals, found);
    pthread_mutex_unlock(&self->adding);
    return status;
}

static foil_status get_default_variant(backend_pipeline *pipeline, const backend_settings *settings,
                                       variant **found) {
    const foil_status status = opencl_check_process();
    if (status != FOIL_OK)
        return status;
    const emu_options options = emulator_options(settings);
    const emu_variant id = emu_variant_default(emulator_kernel_checks(settings), &options);
    return get_variant(pipeline, id, &options, found);
}

/* Adds what only the translator and the options know. */
static json_t *complete_reflection(const variant *first, const backend_settings *settings) {
    const json_int_t option = (json_int_t)settings->own[EMULATOR_THREAD_LIMIT];
    const json_int_t own = json_integer_value(json_object_get(first->reflection, "max_threads"));
    json_int_t limit = option ? option : EMULATOR_MAX_THREADS;
    if (own > 0 && own < limit)
        limit = own;
    json_t *reflection =
        json_pack("{sI sI s{ss}}", "max_threads", limit, "threadgroup_memory",
                  (json_int_t)emu_program_threadgroup_bytes(first->program), "details", "case",
                  emu_program_is_tuned(first->program) ? "tuned" : "general");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(first->reflection, name, value) {
        if (!json_object_get(reflection, name) && json_object_set(reflection, name, value) != 0) {
            json_decref(reflection);
            return NULL;
        }
    }
    return reflection;
}

foil_status emulator_pipeline_create(backend_device *device, const backend_settings *settings,
                                     backend_pipeline *pipeline) {
    translated_pipeline *self = calloc(1, sizeof *self);
    if (!self)
        return core_out_of_memory();
    pthread_mutex_init(&self->adding, NULL);
    pipeline->state = self;
    variant *first = NULL;
    foil_status status = get_default_variant(pipeline, settings, &first);
    if (status == FOIL_OK && !(pipeline->reflection = complete_reflection(first, settings)))
        status = core_out_of_memory();
    if (status != FOIL_OK)
        emulator_pipeline_destroy(device, pipeline);
    return status;
}

foil_status emulator_pipeline_prepare(backend_device *device, const backend_settings *settings,
                                      backend_pipeline *pipeline) {
    (void)device;
    variant *wanted = NULL;
    opencl_program *native = NULL;
    const foil_status status = get_default_variant(pipeline, settings, &wanted);
    return status == FOIL_OK ? machine_code_wait(wanted->code, &native) : status;
}

void emulator_pipeline_destroy(backend_device *device, backend_pipeline *pipeline) {
    (void)device;
    translated_pipeline *self = pipeline->state;
    for (variant *each = self->variants, *next = NULL; each; each = next) {
        next = each->next;
        variant_destroy(each);
    }
    pthread_mutex_destroy(&self->adding);
    free(self);
    pipeline->state = NULL;
}

foil_status emulator_pipeline_kernel(backend_pipeline *pipeline, const emu_dispatch *dispatch,
                                     emulator_kernel *kernel) {
    translated_pipeline *self = pipeline->state;
    const variant *any = self->variants;
    variant *wanted = NULL;
    const foil_status status = get_variant(pipeline, emu_variant_choose(any->program, dispatch),
                                           &dispatch->options, &wanted);
    if (status != FOIL_OK)
        return status;
    kernel->program = wanted->program;
    return machine_code_wait(wanted->code, &kernel->native);
}
