/* Halves a picture, and sharpens the result:
 *
 *     cc thumbnail.c -o thumbnail $(pkg-config --cflags --libs foil)
 *     ./thumbnail filters.metal photo.png small.png */
#include <foil/foil.h>
#include <stdio.h>

/* Runs a kernel with one thread for each pixel of `out`. */
static bool apply(foil_library *filters, const char *kernel, foil_texture *in, foil_texture *out,
                  foil_argument setting) {
    const foil_texture_info *size = foil_texture_get_info(out);
    const foil_argument arguments[] = {
        {.name = "in", .texture = in}, {.name = "out", .texture = out}, setting};
    foil_launch_desc launch = {.threads = foil_2d(size->width, size->height),
                               .arguments = arguments,
                               .argument_count = FOIL_COUNT(arguments)};
    const bool done = FOIL_PASSES(foil_pipeline_from_kernel(filters, kernel, &launch.pipeline)) &&
                      FOIL_PASSES(foil_launch(&launch));
    foil_pipeline_release(launch.pipeline);
    return done;
}

static bool save_thumbnail(foil_library *filters, foil_texture *photo, const char *path) {
    static const float amount = 0.5F;
    foil_device *gpu = foil_texture_device(photo);
    const foil_texture_info *full = foil_texture_get_info(photo);
    foil_texture_desc desc = {.width = (full->width + 1) / 2,
                              .height = (full->height + 1) / 2,
                              .format = FOIL_FORMAT_RGBA16FLOAT};
    const foil_sampler_desc bilinear = {.min_filter = FOIL_FILTER_LINEAR,
                                        .mag_filter = FOIL_FILTER_LINEAR};
    foil_sampler *smooth = NULL;
    foil_texture *small = NULL;
    foil_texture *sharp = NULL;

    bool done = FOIL_PASSES(foil_sampler_create(gpu, &bilinear, &smooth)) &&
                FOIL_PASSES(foil_texture_create(gpu, &desc, &small));
    desc.format = full->format;
    done =
        done && FOIL_PASSES(foil_texture_create(gpu, &desc, &sharp)) &&
        apply(filters, "resize", photo, small, (foil_argument){.name = "how", .sampler = smooth}) &&
        apply(filters, "sharpen", small, sharp,
              (foil_argument){.name = "amount", .bytes = &amount, .length = sizeof amount}) &&
        FOIL_PASSES(foil_texture_save(sharp, 0, path)); /* waits for the kernels */

    foil_texture_release(sharp);
    foil_texture_release(small);
    foil_sampler_release(smooth);
    return done;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        (void)fputs("usage: thumbnail filters.metal IN.png OUT.png\n", stderr);
        return 2;
    }
    foil_device *gpu = NULL;
    foil_library *filters = NULL;
    foil_texture *photo = NULL;
    const bool done = FOIL_PASSES(foil_device_open(NULL, &gpu)) &&
                      FOIL_PASSES(foil_library_from_file(gpu, argv[1], &filters)) &&
                      FOIL_PASSES(foil_texture_load(gpu, argv[2], NULL, &photo)) &&
                      save_thumbnail(filters, photo, argv[3]);

    foil_texture_release(photo);
    foil_library_release(filters);
    foil_device_close(gpu);
    return !done;
}
