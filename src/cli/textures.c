#include "cli/textures.h"

#include "cli/cli.h"
#include "cli/values.h"
#include "support/number.h"
#include "support/path.h"
#include "support/pixel.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

static const struct {
    int axes, faces;
    bool is_array, is_multisample;
} types[] = {
#define TEXTURE_TYPE(id, name, ...) [FOIL_TEXTURE_##id] = {__VA_ARGS__},
#include "support/texture_types.def"
};

static int report(const char *name, foil_status status) {
    return status == FOIL_OK ? CLI_OK : cli_error("%s: %s", name, foil_last_error());
}

bool textures_is_file(const char *path) {
    return path_has_extension(path, ".png") || path_has_extension(path, ".npy");
}

static layout layout_of_pixel(foil_format id) {
    const foil_format_info *format = foil_format_get_info(id);
    layout pixel = layout_of_scalars(format->scalar, format->scalar_count);
    pixel.name = format->name;
    return pixel;
}

elements textures_elements(const foil_texture *texture) {
    const foil_texture_info *info = foil_texture_get_info(texture);
    return (elements){.type = layout_of_pixel(info->format),
                      .count =
                          info->width * info->height * info->depth * info->slices * info->samples};
}

/* A number for each axis, then the slices of an array or of cubes, then the samples. */
static int parse_size(const char *name, const char *text, foil_texture_desc *desc) {
    int64_t sizes[4] = {0};
    int count = 0;
    for (char *rest = cli_keep(strdup(text)); rest; count++)
        if (count == FOIL_COUNT(sizes) || !number_parse_int64(strsep(&rest, "x"), &sizes[count]) ||
            sizes[count] < 1)
            return cli_error("%s: a texture's size is W[xH[xD]], whole numbers from 1 up, not '%s'",
                             name, text);
    const int faces = types[desc->type].faces;
    const int64_t *next = sizes;
    desc->width = *next++;
    desc->height = types[desc->type].axes > 1 ? *next++ : 0;
    desc->depth = types[desc->type].axes > 2 ? *next++ : 0;
    const int64_t slices = types[desc->type].is_array || faces > 1 ? *next++ : 0;
    desc->samples = types[desc->type].is_multisample ? *next++ : 0;
    for (; next < sizes + count; next++)
        if (*next != 1)
            return cli_error("%s: the size %s has too many axes for a %s", name, text,
                             foil_texture_type_name(desc->type));
    if (slices % faces != 0)
        return cli_error("%s: the size %s has %lld faces, and each cube has %d", name, text,
                         (long long)slices, faces);
    desc->array_length = slices / faces;
    if (faces > 1 && !desc->height)
        desc->height = desc->width;
    if (types[desc->type].is_multisample && !desc->samples)
        desc->samples = 4;
    return CLI_OK;
}

/* Patterns need no count here. The result has no bytes if they are uninitialised. */
static int parse_pixels(const char *name, const char *text, elements *pixels) {
    const elements wanted = *pixels;
    if (values_is_pattern(text))
        text = cli_format("%s:%lld", text, (long long)wanted.count);
    if (!values_parse(name, text, wanted.type, INT64_MAX, pixels))
        return CLI_REFUSED;
    if (pixels->count == wanted.count)
        return CLI_OK;
    return cli_error(
        "%s: the texture has %lld pixels, which take %lld values in %s, and %lld are given", name,
        (long long)wanted.count, (long long)elements_scalar_count(&wanted), wanted.type.name,
        (long long)elements_scalar_count(pixels));
}

static int create_described(foil_device *device, const char *name, char *rest,
                            foil_texture_desc desc, foil_texture **texture) {
    const char *format = strsep(&rest, ":");
    if (foil_format_from_name(format, &desc.format) != FOIL_OK)
        return report(name, FOIL_ERROR_INVALID);
    if (rest && rest[0] == '@')
        return report(name, foil_texture_load(device, rest + 1, &desc, texture));
    const char *size = strsep(&rest, ":");
    if (!rest)
        return cli_error(
            "%s: a texture is texture:FORMAT:W[xH[xD]]:VALUE, as in texture:%s:%s:zeros", name,
            format, size ? size : "8x8");
    if (parse_size(name, size, &desc) != CLI_OK)
        return CLI_REFUSED;
    if (rest[0] == '@' && path_has_extension(rest, ".png"))
        return report(name, foil_texture_load(device, rest + 1, &desc, texture));
    if (report(name, foil_texture_create(device, &desc, texture)) != CLI_OK)
        return CLI_REFUSED;
    elements pixels = textures_elements(*texture);
    if (parse_pixels(name, rest, &pixels) != CLI_OK)
        return CLI_REFUSED;
    return pixels.bytes ? report(name, foil_texture_write(*texture, pixels.bytes,
                                                          elements_length(&pixels), NULL))
                        : CLI_OK;
}

static bool suits(const foil_format_info *format, const foil_texture_signature *signature) {
    const uint32_t features =
        (signature->is_depth ? FOIL_FEATURE_DEPTH : 0) |
        (signature->access == FOIL_ACCESS_READ_WRITE ? FOIL_FEATURE_READ_WRITE : 0);
    return (format->features & features) == features &&
           pixel_suits_scalar(format, signature->scalar);
}

/* A file's own format if the parameter takes it. Otherwise one that it does take, with the same
 * channels: the same numbers as integers, or else numbers of 32 bits. */
static foil_format suitable_format(const foil_format_info *own,
                                   const foil_texture_signature *signature) {
    const char *channels = signature->is_depth ? "r" : own->channels;
    const foil_format_info *format = NULL;
    for (int i = 0; !suits(own, signature) && (format = foil_format_at(i)); i++)
        if (suits(format, signature) && strcmp(format->channels, channels) == 0 &&
            (format->bits[0] == 32 ||
             (format->scalar == own->scalar && format->bits[0] == own->bits[0] &&
              pixel_is_integer(format))))
            return format->format;
    return own->format;
}

static int load(foil_device *device, const char *name, const char *path,
                const foil_texture_signature *signature, foil_texture_desc desc,
                foil_texture **texture) {
    if (report(name, foil_texture_load(device, path, &desc, texture)) != CLI_OK)
        return CLI_REFUSED;
    const foil_format own = foil_texture_get_info(*texture)->format;
    desc.format = suitable_format(foil_format_get_info(own), signature);
    if (desc.format == own)
        return CLI_OK;
    foil_texture_release(*texture);
    return report(name, foil_texture_load(device, path, &desc, texture));
}

int textures_create(foil_device *device, const char *name, const char *text,
                    const foil_texture_signature *signature, bool has_mipmaps,
                    foil_texture **texture) {
    static const char prefix[] = "texture:";
    const foil_texture_desc desc = {
        .type = signature->type, .levels = has_mipmaps ? FOIL_ALL_LEVELS : 1, .label = name};
    int status = CLI_OK;
    if (text[0] == '@')
        status = load(device, name, text + 1, signature, desc, texture);
    else if (text_starts_with(text, prefix))
        status =
            create_described(device, name, cli_keep(strdup(text + strlen(prefix))), desc, texture);
    else
        status = cli_error("%s: a texture parameter takes texture:FORMAT:W[xH[xD]]:VALUE, "
                           "@FILE.png or @FILE.npy, not '%s'",
                           name, text);
    if (status == CLI_OK && foil_texture_get_info(*texture)->levels > 1)
        status = report(name, foil_texture_generate_mipmaps(*texture, NULL));
    return status;
}

int textures_read_like(const foil_texture *texture, const char *name, const char *text,
                       elements *result) {
    const foil_texture_info *info = foil_texture_get_info(texture);
    const char *path = text + (text[0] == '@');
    *result = textures_elements(texture);
    if (!path_has_extension(path, ".png"))
        return parse_pixels(name, text, result);
    const foil_texture_desc desc = {.type = info->type,
                                    .format = info->format,
                                    .width = info->width,
                                    .height = info->height,
                                    .depth = info->depth,
                                    .array_length = info->array_length,
                                    .samples = info->samples};
    foil_texture *picture = NULL;
    foil_status status = foil_texture_load(foil_texture_device(texture), path, &desc, &picture);
    result->bytes = cli_alloc(result->count, result->type.size);
    if (status == FOIL_OK)
        status = foil_texture_read(picture, result->bytes, elements_length(result), NULL);
    foil_texture_release(picture);
    return report(name, status);
}

void textures_apply_tolerance(const foil_texture *texture, const foil_tolerance *tolerance,
                              const elements *actual, const elements *expected) {
    const foil_format_info *format = foil_format_get_info(foil_texture_get_info(texture)->format);
    const double steps = pixel_steps(format);
    /* One channel, as the integer that it stores. */
    const foil_format_info channel = {
        .kind = format->kind == FOIL_CHANNEL_SNORM ? FOIL_CHANNEL_SINT : FOIL_CHANNEL_UINT,
        .size = format->bits[0] / 8,
        .channels = "r",
        .bits = {format->bits[0]}};
    for (int64_t at = 0; steps > 0 && at < elements_length(actual); at += channel.size) {
        double found[4];
        double wanted[4];
        if (memcmp(actual->bytes + at, expected->bytes + at, (size_t)channel.size) == 0)
            continue;
        pixel_decode(&channel, actual->bytes + at, found);
        pixel_decode(&channel, expected->bytes + at, wanted);
        if (fabs(found[0] - wanted[0]) <=
            fmax((double)tolerance->ulp,
                 tolerance->atol * steps + tolerance->rtol * fabs(wanted[0])))
            memcpy(expected->bytes + at, actual->bytes + at, (size_t)channel.size);
    }
}
