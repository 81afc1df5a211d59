/* Where the library is put together: opening a device picks one of the back ends that were built,
 * and may put the trace recorder in front of it. Core knows neither. */
#include "core/config/preferences.h"
#include "core/objects/objects.h"
#include "trace/record/recorder.h"

#include <string.h>

/* The platform's own comes first. */
static const backend *const built[] = {
#if defined(FOIL_WITH_METAL) && defined(__APPLE__)
    &metal_backend,
#endif
#ifdef FOIL_WITH_EMULATOR
    &emulator_backend,
#endif
#if defined(FOIL_WITH_METAL) && !defined(__APPLE__)
    &metal_backend,
#endif
};

static foil_status find_named(const char *name, const backend **found) {
    TRY(core_backend_name(name, &name));
    for (int i = 0; i < FOIL_COUNT(built); i++) {
        if (strcmp(built[i]->name, name) == 0) {
            *found = built[i];
            return FOIL_OK;
        }
    }
    return core_fail(FOIL_ERROR_UNAVAILABLE, "this build of Foil has no %s back end", name);
}

/* NULL asks for the preferred one, or else the platform's. */
static foil_status find_backend(const char *name, const backend **found) {
    if (name)
        return find_named(name, found);
    core_preference preferred;
    TRY(core_preference_find("backend", &preferred));
    *found = built[0];
    const foil_status status = preferred.value ? find_named(preferred.value, found) : FOIL_OK;
    if (status != FOIL_OK)
        core_set_error("%s (from %s)", foil_last_error(), preferred.source);
    core_preference_free(&preferred);
    return status;
}

static foil_status start_recording(foil_device *device, const char *directory) {
    core_preference preferred = {0};
    if (!directory) {
        TRY(core_preference_find("record", &preferred));
        directory = preferred.value;
    }
    const foil_status status =
        directory && directory[0] ? trace_recorder_attach(&device->base, directory) : FOIL_OK;
    core_preference_free(&preferred);
    return status;
}

foil_status foil_device_open(const foil_device_desc *desc, foil_device **device) {
    static const foil_device_desc defaults;
    if (!device)
        return core_null(__func__, "the result's address");
    *device = NULL;
    desc = desc ? desc : &defaults;
    TRY(core_check_reserved(desc, __func__));
    TRY(core_check_list(desc->options, desc->option_count, __func__, "options"));
    const backend *kind = NULL;
    TRY(find_backend(desc->backend, &kind));
    foil_device *self = NULL;
    TRY(core_device_open(kind, desc, &self));
    const foil_status status = start_recording(self, desc->record);
    if (status == FOIL_OK)
        *device = self;
    else
        foil_device_close(self);
    return status;
}

foil_status foil_cache_get_info(foil_cache_info *info) {
    if (!info)
        return core_null(__func__, "the result's address");
    *info = (foil_cache_info){0};
    const backend *emulator = NULL;
    TRY(find_named("emulator", &emulator));
    return emulator->cache_get_info(info);
}

foil_status foil_cache_clear(void) {
    const backend *emulator = NULL;
    TRY(find_named("emulator", &emulator));
    return emulator->cache_clear();
}
