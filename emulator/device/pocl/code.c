/* Machine code, from the builder or the cache. Both give an image: a shared object, followed by the
 * offset of `foil_main` in it. The image is loaded from a file in the work directory, which stays
 * until the code is released, so that debuggers and profilers can read it. */
#include "emulator/device/pocl/pocl.h"

#include "core/error.h"
#include "core/process.h"
#include "emulator/device/cache/cache.h"
#include "emulator/device/helpers/helpers.h"
#include "emulator/device/helpers/workdir.h"
#include "support/file.h"
#include "support/json.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUILD_OPTIONS "-w -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"

/* Each takes five of the 65,530 mappings that Linux allows a process, and malloc needs some too. */
enum { MAX_LOADED = 8192 };

static const char entry_source[] = {
#include "emulator/device/pocl/builder/entry.cl.embed"
};

struct pocl_code {
    char *path;
    void *module;
    void (*main)(emu_launch *launch);
    bool took_shortcuts;
};

/* The lock also keeps a fork from catching the dynamic loader halfway. */
static struct {
    core_shared guard;
    int count;
} loaded = {.guard = {CORE_SHARED}};

hash128 pocl_source_key(const char *source) {
    hash128 key = {0};
    hash_add_string(&key, source);
    return key;
}

static const char *options_of(const pocl_recipe *recipe) {
    return recipe->keep_denormals ? BUILD_OPTIONS : BUILD_OPTIONS " -cl-denorms-are-zero";
}

static hash128 key_of(const pocl_recipe *recipe) {
    hash128 key = recipe->source_key;
    hash_add_string(&key, entry_source);
    hash_add_string(&key, options_of(recipe));
    hash_add(&key, &recipe->driver->identity, sizeof recipe->driver->identity);
    return key;
}

static foil_status open_module(pocl_code *self) {
    if (loaded.count == MAX_LOADED)
        return core_fail(FOIL_ERROR_MEMORY,
                         "%d kernels are loaded as machine code, which is the limit; release some "
                         "pipelines",
                         MAX_LOADED);
    self->module = dlopen(self->path, RTLD_NOW | RTLD_LOCAL);
    if (!self->module)
        return core_fail(FOIL_ERROR_DEVICE, "cannot load PoCL's machine code: %s", dlerror());
    loaded.count++;
    return FOIL_OK;
}

/* `self->path` holds the image already. */
static foil_status load(pocl_code *self, const char *image, size_t size) {
    uint64_t offset = 0;
    if (size < sizeof offset)
        return core_fail(FOIL_ERROR_DEVICE, "PoCL's machine code is empty");
    memcpy(&offset, image + size - sizeof offset, sizeof offset);
    core_shared_lock(&loaded.guard);
    const foil_status status = open_module(self);
    core_shared_unlock(&loaded.guard);
    TRY(status);
    struct link_map *map = NULL;
    dlinfo(self->module, RTLD_DI_LINKMAP, (void *)&map);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives the base as an integer. */
    self->main = (void (*)(emu_launch *))(map->l_addr + offset);
    return FOIL_OK;
}

pocl_code *pocl_code_find(const pocl_recipe *recipe) {
    size_t size = 0;
    char *image = cache_read(key_of(recipe), &size);
    pocl_code *self = image ? calloc(1, sizeof *self) : NULL;
    if (self &&
        (workdir_new_path(&self->path) != FOIL_OK || !file_write_atomic(self->path, image, size) ||
         load(self, image, size) != FOIL_OK)) {
        pocl_code_release(self);
        self = NULL;
    }
    free(image);
    return self;
}

static foil_status build_with(pocl_code *self, helper_kind builder, const pocl_recipe *recipe,
                              const char *source, const atomic_bool *cancelled) {
    json_t *request = json_pack("{ss+ ss so}", "source", source, entry_source, "options",
                                options_of(recipe), "output", json_from_text(self->path));
    json_t *reply = NULL;
    foil_status status = helpers_call_until(builder, request, cancelled, &reply);
    self->took_shortcuts = json_is_true(json_object_get(reply, "shortcuts"));
    json_decref(reply);
    json_decref(request);
    TRY(status);
    size_t size = 0;
    char *image = file_read(self->path, &size);
    if (!image)
        return core_fail_on_file("read", self->path);
    status = load(self, image, size);
    if (status == FOIL_OK)
        cache_write(key_of(recipe), image, size);
    free(image);
    return status;
}

static foil_status build(pocl_code *self, const pocl_recipe *recipe, const char *source,
                         const atomic_bool *cancelled) {
    TRY(workdir_new_path(&self->path));
    const foil_status status = build_with(self, HELPER_BUILDER, recipe, source, cancelled);
    if (status != FOIL_ERROR_DEVICE)
        return status;
    return build_with(self, HELPER_PLAIN_BUILDER, recipe, source, cancelled);
}

foil_status pocl_code_build(const pocl_recipe *recipe, const char *source,
                            const atomic_bool *cancelled, pocl_code **code) {
    pocl_code *self = calloc(1, sizeof *self);
    if (!self)
        return core_out_of_memory();
    const foil_status status = build(self, recipe, source, cancelled);
    if (status == FOIL_OK)
        *code = self;
    else
        pocl_code_release(self);
    return status;
}

bool pocl_code_took_shortcuts(const pocl_code *code) {
    return code->took_shortcuts;
}

void pocl_code_run(const pocl_code *code, emu_launch *launch) {
    code->main(launch);
}

void pocl_code_release(pocl_code *code) {
    if (!code)
        return;
    if (code->module) {
        core_shared_lock(&loaded.guard);
        dlclose(code->module);
        loaded.count--;
        core_shared_unlock(&loaded.guard);
    }
    if (code->path)
        unlink(code->path);
    free(code->path);
    free(code);
}
