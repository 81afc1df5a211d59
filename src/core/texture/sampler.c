/* A sampler's rules and life. */
#include "core/texture/texture.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ANISOTROPY = 16 };

static foil_status check_choices(const foil_sampler_desc *desc, const char *call) {
    const struct {
        const char *name;
        unsigned value, most;
    } fields[] = {
        {"min_filter", desc->min_filter, FOIL_FILTER_BICUBIC},
        {"mag_filter", desc->mag_filter, FOIL_FILTER_BICUBIC},
        {"mip_filter", desc->mip_filter, FOIL_MIP_LINEAR},
        {"address[0]", desc->address[0], FOIL_ADDRESS_CLAMP_TO_BORDER},
        {"address[1]", desc->address[1], FOIL_ADDRESS_CLAMP_TO_BORDER},
        {"address[2]", desc->address[2], FOIL_ADDRESS_CLAMP_TO_BORDER},
        {"border_color", desc->border_color, FOIL_BORDER_OPAQUE_WHITE},
        {"compare", desc->compare, FOIL_COMPARE_ALWAYS},
        {"max_anisotropy", (unsigned)desc->max_anisotropy, MAX_ANISOTROPY},
    };
    for (int i = 0; i < FOIL_COUNT(fields); i++)
        RULE(fields[i].value <= fields[i].most, "%s is %d, and must be from 0 to %u",
             fields[i].name, (int)fields[i].value, fields[i].most);
    RULE(desc->lod_min >= 0 && desc->lod_min <= desc->lod_max,
         "the level of detail is clamped from %g to %g, which must be in order and not negative",
         desc->lod_min, desc->lod_max);
    return core_check_reserved(desc, call);
}

/* "Samplers" in the MSL specification. */
static foil_status check_pixel_coordinates(const foil_sampler_desc *desc, const char *call) {
    static const char *const filters[] = {"nearest", "linear", "bicubic"};
    RULE(desc->min_filter == desc->mag_filter,
         "pixel coordinates need equal filters, and these are %s and %s", filters[desc->min_filter],
         filters[desc->mag_filter]);
    RULE(desc->mip_filter == FOIL_MIP_NONE, "pixel coordinates need no mip_filter, and it is %s",
         filters[desc->mip_filter - 1]);
    RULE(desc->max_anisotropy == 1, "pixel coordinates need a max_anisotropy of 1, and it is %d",
         desc->max_anisotropy);
    for (int axis = 0; axis < 3; axis++) {
        const foil_address_mode mode = desc->address[axis];
        RULE(mode == FOIL_ADDRESS_CLAMP_TO_EDGE || mode >= FOIL_ADDRESS_CLAMP_TO_ZERO,
             "pixel coordinates need address modes that clamp, and that of %c %s", "str"[axis],
             mode == FOIL_ADDRESS_REPEAT ? "repeats" : "mirrors");
    }
    return FOIL_OK;
}

foil_status foil_sampler_create(foil_device *device, const foil_sampler_desc *desc,
                                foil_sampler **sampler) {
    if (!sampler)
        return core_null(__func__, "the result's address");
    *sampler = NULL;
    TRY(core_device_check(device, __func__));
    foil_sampler_desc plan = desc ? *desc : (foil_sampler_desc){0};
    if (!plan.clamps_lod) {
        plan.lod_min = 0;
        plan.lod_max = FLT_MAX;
    }
    plan.max_anisotropy += plan.max_anisotropy == 0;
    TRY(check_choices(&plan, __func__));
    if (plan.pixel_coordinates && !plan.lenient)
        TRY(check_pixel_coordinates(&plan, __func__));

    const char *label = plan.label ? plan.label : "";
    foil_sampler *self = calloc(1, sizeof *self + strlen(label) + 1);
    if (!self)
        return core_out_of_memory();
    plan.label = memcpy(self->label, label, strlen(label) + 1);
    self->base =
        (backend_sampler){.kind = FOIL_BINDING_SAMPLER, .id = core_new_id(device), .desc = plan};
    self->references = 1;
    const foil_status status = device->base.ops->sampler_create(&device->base, &self->base);
    if (status != FOIL_OK) {
        free(self);
        return status;
    }
    self->device = core_device_retain(device);
    *sampler = self;
    return FOIL_OK;
}

foil_sampler *foil_sampler_retain(foil_sampler *sampler) {
    if (sampler)
        sampler->references++;
    return sampler;
}

void foil_sampler_release(foil_sampler *sampler) {
    if (!sampler || --sampler->references > 0 || core_device_is_forked(sampler->device))
        return;
    foil_device *device = sampler->device;
    device->base.ops->sampler_destroy(&device->base, &sampler->base);
    free(sampler);
    core_device_release(device);
}

const foil_sampler_desc *foil_sampler_get_desc(const foil_sampler *sampler) {
    return sampler ? &sampler->base.desc : NULL;
}

uint64_t foil_sampler_resource_id(const foil_sampler *sampler) {
    return sampler ? sampler->base.resource_id : 0;
}
