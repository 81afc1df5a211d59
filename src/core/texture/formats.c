/* Finds pixel formats and types of texture in their tables. */
#include "core/texture/texture.h"
#include "support/pixel.h"

#include <string.h>
#include <strings.h>

static const core_texture_type types[] = {
#define TEXTURE_TYPE(id, ...) [FOIL_TEXTURE_##id] = {__VA_ARGS__},
#include "support/texture_types.def"
};

static const struct {
    unsigned number;
    const char *name, *sort;
} refused[] = {
#define REFUSED(metal, ...) {__VA_ARGS__},
#include "support/pixel_formats.def"
};

foil_status core_find_texture_type(foil_texture_type id, const core_texture_type **type,
                                   const char *call) {
    RULE(id > 0 && id < FOIL_COUNT(types), "there is no texture type %d", (int)id);
    *type = &types[id];
    return FOIL_OK;
}

const core_texture_type *core_texture_type_of(const foil_texture_info *info) {
    return &types[info->type];
}

static foil_status refuse(int index) {
    return core_fail(FOIL_ERROR_UNSUPPORTED, "Foil has no %s pixel formats, such as %s",
                     refused[index].sort, refused[index].name);
}

foil_status core_find_format(foil_format id, const foil_format_info **format, const char *call) {
    *format = pixel_format(id);
    for (int i = 0; !*format && i < FOIL_COUNT(refused); i++)
        if (refused[i].number == id)
            return refuse(i);
    RULE(*format, "there is no pixel format %d", (int)id);
    return FOIL_OK;
}

const foil_format_info *foil_format_get_info(foil_format format) {
    return pixel_format(format);
}

const foil_format_info *foil_format_at(int64_t index) {
    return index >= 0 && index < pixel_format_count ? &pixel_formats[index] : NULL;
}

foil_status foil_format_from_name(const char *name, foil_format *format) {
    if (!name || !format)
        return core_null(__func__, name ? "the result's address" : "the name");
    for (int i = 0; i < pixel_format_count; i++) {
        if (strcasecmp(name, pixel_formats[i].name) == 0) {
            *format = pixel_formats[i].format;
            return FOIL_OK;
        }
    }
    for (int i = 0; i < FOIL_COUNT(refused); i++)
        if (strcasecmp(name, refused[i].name) == 0)
            return refuse(i);
    return core_fail(FOIL_ERROR_NOT_FOUND,
                     "there is no pixel format '%s'; the names are Metal's, such as rgba8unorm, "
                     "bgra8unorm_srgb, r32float and depth32float",
                     name);
}
