/* libpng reports a failure by longjmp, so each function that calls setjmp keeps all that it changes
 * in its caller's variables. */
#include "core/texture/png_file.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

static void fail(png_struct *png, const char *message) {
    core_set_error("%s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_struct *png, const char *message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_struct *png, png_byte *to, size_t size) {
    FILE *file = png_get_io_ptr(png);
    if (fread(to, 1, size, file) != size)
        png_error(png, ferror(file) ? strerror(errno) : "it is truncated");
}

static size_t row_size(const core_image *image) {
    return (size_t)image->width * (size_t)(image->channels * image->bits / 8);
}

static foil_status refuse(const png_struct *png, const char *path) {
    if (png_get_io_chunk_type(png) == png_get_uint_32((const png_byte *)"CgBI"))
        return core_fail(FOIL_ERROR_FORMAT,
                         "'%s' was compressed by Xcode for an iOS app, and is no longer a standard "
                         "PNG file; use the original",
                         path);
    return core_fail(FOIL_ERROR_FORMAT, "'%s' is a damaged PNG file: %s", path, foil_last_error());
}

static foil_status decode(png_struct *png, png_info *info, const char *path, core_image *image) {
    if (setjmp(png_jmpbuf(png)))
        return refuse(png, path);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL,
                                -1); /* all but the pixels' own */
    png_read_info(png, info);
    const int64_t width = png_get_image_width(png, info);
    const int64_t height = png_get_image_height(png, info);
    if (width > image->width || height > image->height)
        return core_fail(FOIL_ERROR_INVALID,
                         "'%s' is too large: it has %lldx%lld pixels, and the limit is %lldx%lld",
                         path, (long long)width, (long long)height, (long long)image->width,
                         (long long)image->height);
    *image = (core_image){width, height, 4, png_get_bit_depth(png, info) == 16 ? 16 : 8, NULL};
    png_set_benign_errors(png, false); /* from here on they concern the pixels */
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!(image->pixels = calloc((size_t)height, row_size(image))))
        return core_out_of_memory();
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < (size_t)height; y++)
            png_read_row(png, (png_byte *)image->pixels + y * row_size(image), NULL);
    png_read_end(png, NULL);
    return FOIL_OK;
}

/* What people have at hand in place of a PNG file. */
static const char *describe_other(const char *start) {
    static const struct {
        const char *start, *cause;
    } others[] = {
        {"\xff\xd8\xff", "it is a JPEG file, which must be converted first"},
        {"\x89PNG", "its line endings were changed, as by a copy in text mode"},
        {"version ", "it seems to be a Git LFS pointer, which `git lfs pull` replaces"},
        {"\x93NUMPY", "it is a NumPy array, whose name must end in .npy"},
    };
    for (int i = 0; i < FOIL_COUNT(others); i++)
        if (text_starts_with(start, others[i].start))
            return others[i].cause;
    return "it lacks PNG's signature";
}

foil_status core_png_read(FILE *file, const char *path, core_image *image) {
    enum { SIGNATURE_SIZE = 8 };
    char signature[SIGNATURE_SIZE + 1] = {0};
    image->pixels = NULL;
    const size_t found = fread(signature, 1, SIGNATURE_SIZE, file);
    if (ferror(file))
        return core_fail_on_file("read", path);
    if (png_sig_cmp((png_byte *)signature, 0, SIGNATURE_SIZE) != 0)
        return core_fail(FOIL_ERROR_FORMAT, "'%s' is not a PNG file: %s", path,
                         found == SIGNATURE_SIZE ? describe_other(signature)
                         : found                 ? "it is truncated"
                                                 : "it is empty");
    png_struct *png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, fail, ignore_warning);
    png_info *info = png_create_info_struct(png);
    png_set_read_fn(png, file, read_bytes);
    png_set_sig_bytes(png, SIGNATURE_SIZE);
    const foil_status status = info ? decode(png, info, path, image) : core_out_of_memory();
    png_destroy_read_struct(&png, &info, NULL);
    if (status != FOIL_OK) {
        free(image->pixels);
        image->pixels = NULL;
    }
    return status;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libpng's */
static void append_bytes(png_struct *png, png_byte *bytes, size_t size) {
    text_append(png_get_io_ptr(png), (const char *)bytes, size);
}

static void flush_nothing(png_struct *png) {
    (void)png;
}

static foil_status encode(png_struct *png, png_info *info, const core_image *image) {
    static const int types[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGBA};
    if (setjmp(png_jmpbuf(png)))
        return core_fail(FOIL_ERROR_IO, "cannot make a PNG file: %s", foil_last_error());
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (uint32_t)image->width, (uint32_t)image->height, image->bits,
                 types[image->channels], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (size_t y = 0; y < (size_t)image->height; y++)
        png_write_row(png, (const png_byte *)image->pixels + y * row_size(image));
    png_write_end(png, NULL);
    return FOIL_OK;
}

foil_status core_png_write(const core_image *image, text_buffer *out) {
    png_struct *png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail, ignore_warning);
    png_info *info = png_create_info_struct(png);
    png_set_write_fn(png, out, append_bytes, flush_nothing);
    const foil_status status = info ? encode(png, info, image) : core_out_of_memory();
    png_destroy_write_struct(&png, &info);
    return status == FOIL_OK && out->failed ? core_out_of_memory() : status;
}
