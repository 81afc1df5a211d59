#include "core/registry.h"

#include "core/objects.h"
#include "core/preferences.h"
#include "support/text.h"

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

foil_status core_backend_name(const char *name, const char **known) {
    static const char *const names[] = {"emulator", "metal"};
    for (int i = 0; i < FOIL_COUNT(names); i++) {
        if (text_equal_any_case(name, names[i])) {
            *known = names[i];
            return FOIL_OK;
        }
    }
    return core_fail(FOIL_ERROR_INVALID, "backend must be emulator or metal, not '%s'", name);
}

static foil_status find_named(const char *name, const backend **found) {
    const foil_status status = core_backend_name(name, &name);
    if (status != FOIL_OK)
        return status;
    for (int i = 0; i < FOIL_COUNT(built); i++) {
        if (strcmp(built[i]->name, name) == 0) {
            *found = built[i];
            return FOIL_OK;
        }
    }
    return core_fail(FOIL_ERROR_UNAVAILABLE, "this build of Foil has no %s back end", name);
}

foil_status core_backend_find(const char *name, const backend **found) {
    if (name)
        return find_named(name, found);
    core_preference preferred;
    foil_status status = core_preference_find("backend", &preferred);
    *found = built[0];
    if (preferred.value && (status = find_named(preferred.value, found)) != FOIL_OK)
        core_set_error("%s (from %s)", foil_last_error(), preferred.source);
    core_preference_free(&preferred);
    return status;
}

foil_status foil_cache_get_info(foil_cache_info *info) {
    if (!info)
        return core_null(__func__, "the result's address");
    *info = (foil_cache_info){0};
    const backend *emulator = NULL;
    const foil_status status = find_named("emulator", &emulator);
    return status == FOIL_OK ? emulator->cache_get_info(info) : status;
}

foil_status foil_cache_clear(void) {
    const backend *emulator = NULL;
    const foil_status status = find_named("emulator", &emulator);
    return status == FOIL_OK ? emulator->cache_clear() : status;
}
