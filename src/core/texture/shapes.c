/* Textures as arrays of the numbers that they store. */
#include "core/texture/texture.h"
#include "support/pixel.h"

#include <string.h>

static bool has_slices(const core_texture_type *type) {
    return type->is_array || type->faces > 1;
}

int core_texture_rank(const core_texture_type *type) {
    return has_slices(type) + type->axes + type->is_multisample;
}

/* The table lists unorm before the integer formats of each size, and colour before depth. */
static const foil_format_info *plain_format(foil_scalar scalar, int64_t channels) {
    for (int i = 0; i < pixel_format_count; i++) {
        const foil_format_info *format = &pixel_formats[i];
        if (format->scalar == scalar && format->scalar_count == channels &&
            format->channels[0] == 'r' && (int64_t)strlen(format->channels) == channels &&
            format->kind != FOIL_CHANNEL_SNORM)
            return format;
    }
    return NULL;
}

foil_status foil_texture_desc_for_shape(foil_shape shape, foil_scalar scalar,
                                        foil_texture_desc *desc) {
    const char *call = "cannot make a texture of the array";
    const core_texture_type *type = NULL;
    RULE(desc, "desc is NULL");
    RULE(foil_scalar_name(scalar), "it must hold real numbers");
    TRY(core_find_texture_type(desc->type ? desc->type : FOIL_TEXTURE_2D, &type, call));
    const int rank = core_texture_rank(type);
    RULE(shape.rank == rank || shape.rank == rank + 1,
         "it has %d axes, and a %s needs %d, or %d with its channels", shape.rank, type->name, rank,
         rank + 1);
    for (int axis = 0; axis < shape.rank; axis++)
        RULE(shape.size[axis] > 0, "axis %d is empty", axis);
    const long long channels = shape.rank > rank ? shape.size[rank] : 1;
    const foil_format_info *format = plain_format(scalar, channels);
    if (desc->format)
        TRY(core_find_format(desc->format, &format, call));
    RULE(format, "no pixel format has %lld channels of %s", channels, foil_scalar_name(scalar));
    RULE(format->scalar == scalar && format->scalar_count == channels,
         "its pixels are %lld of %s, and those of %s are %d of %s", channels,
         foil_scalar_name(scalar), format->name, format->scalar_count,
         foil_scalar_name(format->scalar));
    const int64_t slices = has_slices(type) ? shape.size[0] : 1;
    RULE(slices % type->faces == 0, "it has %lld slices, and a cube has %d", (long long)slices,
         type->faces);

    const int64_t *width = &shape.size[has_slices(type) + type->axes - 1];
    desc->format = format->format;
    desc->array_length = slices / type->faces;
    desc->width = width[0];
    desc->height = type->axes > 1 ? width[-1] : 1;
    desc->depth = type->axes > 2 ? width[-2] : 1;
    desc->samples = type->is_multisample ? width[1] : 1;
    return FOIL_OK;
}

foil_shape foil_texture_shape(const foil_texture *texture, int64_t level) {
    const foil_region whole = foil_texture_level(texture, level);
    if (whole.width == 0)
        return (foil_shape){0};
    const foil_texture_info *info = &texture->base.info;
    const core_texture_type *type = core_texture_type_of(info);
    const int channels = pixel_format(info->format)->scalar_count;
    foil_shape shape = {0};
    if (has_slices(type) || type->axes > 2)
        shape.size[shape.rank++] = whole.depth;
    if (type->axes > 1)
        shape.size[shape.rank++] = whole.height;
    shape.size[shape.rank++] = whole.width;
    if (type->is_multisample)
        shape.size[shape.rank++] = info->samples;
    if (channels > 1)
        shape.size[shape.rank++] = channels;
    return shape;
}
