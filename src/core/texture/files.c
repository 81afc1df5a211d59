/* Textures as PNG and .npy files. A .npy file holds the numbers that the format stores. A PNG holds
 * values: its samples run from 0 to 1, unless the format is an integer one. */
#include "core/texture/png_file.h"
#include "core/texture/texture.h"
#include "support/file.h"
#include "support/path.h"
#include "support/pixel.h"
#include "support/scalar.h"

#include <stdlib.h>
#include <string.h>

/* A picture's bytes already have sRGB's curve, so they are kept as they are. */
static foil_format_info as_stored(const foil_format_info *format) {
    foil_format_info stored = *format;
    stored.kind = format->kind == FOIL_CHANNEL_SRGB ? FOIL_CHANNEL_UNORM : format->kind;
    return stored;
}

/* The format of a picture with four channels, whose values mean what those of `other` do. */
static const foil_format_info *picture_format(int bits, const foil_format_info *other) {
    if (pixel_is_integer(other))
        return pixel_format(bits == 8 ? FOIL_FORMAT_RGBA8UINT : FOIL_FORMAT_RGBA16UINT);
    return pixel_format(bits == 8 ? FOIL_FORMAT_RGBA8UNORM : FOIL_FORMAT_RGBA16UNORM);
}

/* For free(), or NULL. `to` may keep only its first `size` bytes of each pixel. */
static char *convert(const foil_format_info *to, size_t size, const foil_format_info *from,
                     const char *pixels, size_t count) {
    const foil_format_info target = as_stored(to);
    const foil_format_info source = as_stored(from);
    const bool is_same = pixel_formats_differ_at_most_in_srgb(to, from);
    char *converted = malloc(count * size + (size_t)to->size);
    for (size_t i = 0; converted && i < count; i++, pixels += from->size) {
        double rgba[4];
        if (is_same) {
            memcpy(converted + i * size, pixels, size);
        } else {
            pixel_decode(&source, pixels, rgba);
            pixel_encode(&target, rgba, converted + i * size);
        }
    }
    return converted;
}

/* In a picture, the slices of a texture lie one below the other. */
static int64_t picture_height(const backend_texture *plan) {
    return plan->levels[0].size[1] * plan->levels[0].size[2];
}

static void take_sizes(const core_image *image, const core_texture_type *type,
                       foil_texture_desc *desc) {
    const bool is_row_array = type->axes == 1 && type->is_array;
    const bool has_faces = type->faces > 1 && image->height % (image->width * type->faces) == 0;
    desc->width = image->width;
    desc->height = is_row_array ? 1 : has_faces ? image->width : image->height;
    desc->array_length = image->height / desc->height / (has_faces ? type->faces : 1);
}

static foil_status create_from_image(foil_device *device, const char *call, const core_image *image,
                                     foil_texture_desc desc, foil_texture **texture) {
    const core_texture_type *type = NULL;
    backend_texture plan = {0};
    TRY(core_find_texture_type(desc.type ? desc.type : FOIL_TEXTURE_2D, &type, call));
    if (!desc.format)
        desc.format = image->bits == 8 ? FOIL_FORMAT_RGBA8UNORM : FOIL_FORMAT_RGBA16UNORM;
    if (!desc.width)
        take_sizes(image, type, &desc);
    TRY(core_plan_texture(&device->base.info.limits, &desc, &plan, call));
    RULE(image->width == desc.width * plan.info.samples && image->height == picture_height(&plan),
         "the picture has %lldx%lld pixels, and this %s needs %lldx%lld", (long long)image->width,
         (long long)image->height, type->name, (long long)(desc.width * plan.info.samples),
         (long long)picture_height(&plan));
    char *pixels =
        convert(plan.format, (size_t)plan.format->size, picture_format(image->bits, plan.format),
                image->pixels, (size_t)(image->width * image->height));
    desc.data = pixels;
    const foil_status status =
        pixels ? foil_texture_create(device, &desc, texture) : core_out_of_memory();
    free(pixels);
    return status;
}

static foil_status load_png(foil_device *device, const char *path, const foil_texture_desc *desc,
                            foil_texture **texture) {
    const foil_limits *limits = &device->base.info.limits;
    core_image image = {.width = limits->max_texture_size, .height = limits->max_texture_size};
    backend_texture plan = {0};
    if (desc->width)
        TRY(core_plan_texture(limits, desc, &plan, path));
    if (picture_height(&plan) > image.height)
        image.height = picture_height(&plan);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return core_fail_on_file("read", path);
    foil_status status = core_png_read(file, path, &image);
    (void)fclose(file);
    if (status == FOIL_OK)
        status = create_from_image(device, path, &image, *desc, texture);
    free(image.pixels);
    return status;
}

/* The nearest that a pixel format has. */
static foil_scalar scalar_for(npy_type type) {
    for (foil_scalar scalar = FOIL_SCALAR_CHAR; scalar <= FOIL_SCALAR_HALF; scalar++)
        if (scalar_npy_type(scalar) == type && foil_scalar_size(scalar) <= 4)
            return scalar;
    return type == NPY_BOOL  ? FOIL_SCALAR_UCHAR
           : type == NPY_I64 ? FOIL_SCALAR_INT
           : type == NPY_U64 ? FOIL_SCALAR_UINT
                             : FOIL_SCALAR_FLOAT;
}

/* Metal has no formats of three plain channels, so such pixels become opaque ones of four. */
static foil_status add_alpha(npy_array *file, const foil_format_info *format) {
    const size_t size = (size_t)format->size;
    const size_t given = size / 4 * 3;
    char *pixels = malloc((size_t)file->count / 3 * size);
    for (size_t i = 0; pixels && i < (size_t)file->count / 3; i++) {
        if (i == 0)
            pixel_encode(format, (const double[]){0, 0, 0, 1}, pixels);
        else
            memcpy(pixels + i * size, pixels, size);
        memcpy(pixels + i * size, (const char *)file->data + i * given, given);
    }
    if (!pixels)
        return core_out_of_memory();
    free(file->data);
    file->data = pixels;
    return FOIL_OK;
}

static foil_status create_from_array(foil_device *device, const char *call, npy_array *file,
                                     foil_texture_desc desc, foil_texture **texture) {
    const foil_format_info *format = NULL;
    const core_texture_type *type = NULL;
    TRY(core_find_texture_type(desc.type ? desc.type : FOIL_TEXTURE_2D, &type, call));
    if (desc.format)
        TRY(core_find_format(desc.format, &format, call));
    const foil_scalar scalar = format ? format->scalar : scalar_for(file->type);
    npy_error why;
    if (!npy_convert(file, scalar_npy_type(scalar), call, &why))
        return core_fail(FOIL_ERROR_INVALID, "%s", why.text);
    foil_shape shape = foil_shape_of(file->rank, file->shape);
    const bool lacks_alpha = shape.rank == core_texture_rank(type) + 1 &&
                             shape.size[shape.rank - 1] == 3 &&
                             (!format || format->scalar_count == 4);
    if (lacks_alpha)
        shape.size[shape.rank - 1] = 4;
    const foil_texture_desc asked = desc;
    if (foil_texture_desc_for_shape(shape, scalar, &desc) != FOIL_OK)
        return core_fail(FOIL_ERROR_INVALID, "%s: %s", call, foil_last_error());
    RULE(!asked.width ||
             (asked.width == desc.width && (!asked.height || asked.height == desc.height) &&
              (!asked.depth || asked.depth == desc.depth) &&
              (!asked.array_length || asked.array_length == desc.array_length)),
         "the array has %lldx%lldx%lld pixels, which are not the texture's", (long long)desc.width,
         (long long)desc.height, (long long)(desc.depth * desc.array_length * type->faces));
    TRY(core_plan_texture(&device->base.info.limits, &desc, &(backend_texture){0}, call));
    if (lacks_alpha)
        TRY(add_alpha(file, pixel_format(desc.format)));
    desc.data = file->data;
    return foil_texture_create(device, &desc, texture);
}

foil_status foil_texture_load(foil_device *device, const char *path, const foil_texture_desc *desc,
                              foil_texture **texture) {
    static const foil_texture_desc plain = {0};
    if (!texture)
        return core_null(__func__, "the result's address");
    *texture = NULL;
    if (!path)
        return core_null(__func__, "the path");
    TRY(core_device_check(device, __func__));
    if (!path_has_extension(path, ".npy"))
        return load_png(device, path, desc ? desc : &plain, texture);
    npy_array file;
    npy_error why;
    if (!npy_read(path, &file, &why))
        return core_fail(file_exists(path) ? FOIL_ERROR_FORMAT : FOIL_ERROR_NOT_FOUND, "%s",
                         why.text);
    const foil_status status =
        create_from_array(device, path, &file, desc ? *desc : plain, texture);
    npy_free(&file);
    return status;
}

static foil_status save_png(const backend_texture *texture, const foil_region *level,
                            const char *pixels, const char *path) {
    const foil_format_info *format = texture->format;
    const bool has_alpha = strchr(format->channels, 'a');
    core_image image = {.width = level->width * texture->info.samples,
                        .height = level->height * level->depth,
                        .channels = has_alpha             ? 4
                                    : format->channels[1] ? 3
                                                          : 1,
                        .bits = format->bits[0] > 8 ? 16 : 8};
    image.pixels =
        convert(picture_format(image.bits, format), (size_t)(image.channels * image.bits / 8),
                format, pixels, (size_t)(image.width * image.height));
    text_buffer bytes = {0};
    foil_status status = image.pixels ? core_png_write(&image, &bytes) : core_out_of_memory();
    if (status == FOIL_OK && !file_write_atomic(path, text_string(&bytes), bytes.length))
        status = core_fail_on_file("write", path);
    text_free(&bytes);
    free(image.pixels);
    return status;
}

static foil_status save_npy(const foil_texture *texture, int64_t level, void *pixels,
                            const char *path) {
    const foil_shape shape = foil_texture_shape(texture, level);
    npy_array file = {
        .type = scalar_npy_type(texture->base.format->scalar), .rank = shape.rank, .data = pixels};
    memcpy(file.shape, shape.size, sizeof shape.size);
    npy_error why;
    return npy_write(path, &file, &why) ? FOIL_OK : core_fail(FOIL_ERROR_IO, "%s", why.text);
}

foil_status foil_texture_save(foil_texture *texture, int64_t level, const char *path) {
    const char *call = __func__;
    TRY(core_texture_check(texture, call));
    if (!path)
        return core_null(call, "the path");
    const bool is_png = path_has_extension(path, ".png");
    RULE(is_png || path_has_extension(path, ".npy"), "the name '%s' must end in .png or .npy",
         path);
    const foil_region whole = foil_texture_level(texture, level);
    const int64_t length =
        whole.width * whole.height * whole.depth * core_pixel_size(&texture->base);
    char *pixels = malloc((size_t)length + 1);
    if (!pixels)
        return core_out_of_memory();
    foil_status status =
        foil_texture_read(texture, pixels, length, &(foil_transfer_desc){.region.level = level});
    if (status == FOIL_OK)
        status = is_png ? save_png(&texture->base, &whole, pixels, path)
                        : save_npy(texture, level, pixels, path);
    free(pixels);
    return status;
}
