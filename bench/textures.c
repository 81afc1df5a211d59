/* Image filters on Foil's textures, with the default checks, against the same ones on PoCL's
 * OpenCL images. Every image is rgba8unorm. */
#include "bench/harness/opencl.h"

#include "support/file.h"
#include "support/text.h"

#include <math.h>

enum { CHANNELS = 4, GROUP = 16 };

typedef struct {
    int64_t side;
    uint8_t *pixels;
} image;

static image image_of(int64_t usual_side) {
    const int64_t side = (int64_t)ceil((double)usual_side * sqrt(bench_scale()) / GROUP) * GROUP;
    return (image){side, bench_alloc(side * side * CHANNELS)};
}

static int64_t length_of(image picture) {
    return picture.side * picture.side * CHANNELS;
}

static float *as_floats(image picture) {
    float *values = bench_alloc(length_of(picture) * (int64_t)sizeof(float));
    for (int64_t i = 0; i < length_of(picture); i++)
        values[i] = (float)picture.pixels[i] / UINT8_MAX;
    return values;
}

static foil_texture *texture_of(image picture) {
    foil_texture *texture = NULL;
    const foil_texture_desc desc = {
        .width = picture.side, .height = picture.side, .data = picture.pixels};
    OK(foil_texture_create(bench_device(), &desc, &texture));
    return texture;
}

static double run_foil(void *launch) {
    const double start = bench_now();
    OK(foil_launch(launch));
    OK(foil_device_wait(bench_device()));
    return bench_now() - start;
}

typedef struct {
    cl_kernel kernel;
    foil_extent threads;
} opencl_run;

static cl_mem bind_image(cl_kernel kernel, int index, image picture) {
    cl_context context = NULL;
    CL_OK(clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL));
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                .image_width = (size_t)picture.side,
                                .image_height = (size_t)picture.side};
    cl_int error = CL_SUCCESS;
    cl_mem memory =
        clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                      &desc, picture.pixels, &error);
    peer_check(error, "clCreateImage");
    CL_OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &memory));
    return memory;
}

static double run_opencl(void *context) {
    const opencl_run *run = context;
    const double start = bench_now();
    peer_launch(run->kernel, run->threads, foil_2d(GROUP, GROUP));
    CL_OK(clFinish(peer_queue()));
    return bench_now() - start;
}

static void against_opencl(const char *kernel, image in, image out) {
    const float *noise = bench_random(length_of(in), 1);
    for (int64_t i = 0; i < length_of(in); i++)
        in.pixels[i] = (uint8_t)((noise[i] + 1) * 128);

    const foil_argument arguments[] = {{.name = "in", .texture = texture_of(in)},
                                       {.name = "out", .texture = texture_of(out)}};
    foil_launch_desc launch = {.threads = foil_2d(out.side, out.side),
                               .group_size = foil_2d(GROUP, GROUP),
                               .arguments = arguments,
                               .argument_count = FOIL_COUNT(arguments)};
    foil_library *library = NULL;
    OK(foil_library_create(bench_device(),
                           &(foil_library_desc){.path = bench_path("kernels/images.metal")},
                           &library));
    OK(foil_pipeline_from_kernel(library, kernel, &launch.pipeline));
    bench_use_machine_code();

    const char *source = file_read(bench_path("kernels/images.cl"), NULL);
    if (!source)
        bench_fail("cannot read kernels/images.cl");
    opencl_run peer = {peer_kernel(source, kernel), launch.threads};
    bind_image(peer.kernel, 0, in);
    cl_mem result = bind_image(peer.kernel, 1, out);

    bench_compare(
        text_format("%s, %lld^2 to %lld^2", kernel, (long long)in.side, (long long)out.side),
        (bench_side){"Foil", run_foil, &launch}, (bench_side){"OpenCL C", run_opencl, &peer},
        AT_MOST(1));
    OK(foil_texture_read(arguments[1].texture, out.pixels, length_of(out), NULL));
    const float *ours = as_floats(out);
    CL_OK(clEnqueueReadImage(peer_queue(), result, CL_TRUE, (size_t[3]){0},
                             (size_t[]){(size_t)out.side, (size_t)out.side, 1}, 0, 0, out.pixels, 0,
                             NULL, NULL));
    /* A code apart, since Foil's filter weighs in steps of 1/256 and PoCL's in floats. */
    bench_agree(ours, as_floats(out), length_of(out), 1.1 / UINT8_MAX);
}

BENCH(blur) {
    against_opencl("blur", image_of(1024), image_of(1024));
}

BENCH(resize) {
    against_opencl("resize", image_of(1200), image_of(2048));
}
