/* A second opinion: the same reads, samples and writes on Foil's textures and on PoCL's own OpenCL
 * images, which share no code with them. */
#include "bench/harness/opencl.h"
#include "conformance/harness/test.h"
#include "support/pixel.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 8, HEIGHT = 4, PIXELS = WIDTH * HEIGHT, POINTS = 512 };

/* PoCL frees little. The conformance suites check Foil's textures for leaks. */
int __lsan_is_turned_off(void);  /* NOLINT */
int __lsan_is_turned_off(void) { /* NOLINT */
    return 1;
}

void bench_fail(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    test_fail(__FILE__, __LINE__, "%s", message);
    test_stop();
}

/* The first threads read and write a pixel each, and the rest sample. */
static const char in_opencl[] =
    "kernel void test(global float4 *out, global const float2 *points, read_only image2d_t in,\n"
    "                 write_only image2d_t copy, sampler_t s) {\n"
    "    int i = get_global_id(0);\n"
    "    int2 p = (int2)(i % 8, i / 8);\n"
    "    out[i] = i < 32 ? read_imagef(in, p) : read_imagef(in, s, points[i]);\n"
    "    if (i < 32) write_imagef(copy, p, out[i].wxyz * 1.3f);\n"
    "}\n";
static const char in_msl[] =
    "#include <metal_stdlib>\nusing namespace metal;\n"
    "kernel void test(device float4 *out, device const float2 *points, texture2d<float> in,\n"
    "                 texture2d<float, access::write> copy, sampler s,\n"
    "                 uint i [[thread_position_in_grid]]) {\n"
    "    uint2 p = uint2(i % 8, i / 8);\n"
    "    out[i] = i < 32 ? in.read(p) : in.sample(s, points[i]);\n"
    "    if (i < 32) copy.write(out[i].wxyz * 1.3f, p);\n"
    "}\n";

typedef struct {
    foil_format ours;
    cl_image_format peer;
} format_pair;

typedef struct {
    const char *ours;
    cl_bool is_normalised;
    cl_addressing_mode address;
    cl_filter_mode filter;
} sampler_pair;

typedef struct {
    float colours[POINTS][4];
    uint8_t copy[PIXELS * 16];
} outcome;

typedef struct {
    format_pair format;
    sampler_pair sampler;
    float points[POINTS][2];
    uint8_t pixels[PIXELS * 16];
} trial;

static void run_on_opencl(cl_kernel kernel, const trial *given, outcome *result) {
    cl_context context = NULL;
    cl_int error = CL_SUCCESS;
    CL_OK(clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL));
    cl_mem out = peer_bind(kernel, 0, result->colours, sizeof result->colours), image = NULL;
    peer_bind(kernel, 1, given->points, sizeof given->points);
    for (cl_uint index = 2; index <= 3; index++) {
        const cl_image_desc desc = {
            .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
        image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &given->format.peer, &desc,
                              (void *)given->pixels, &error);
        peer_check(error, "clCreateImage");
        CL_OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &image));
    }
    cl_sampler sampler = clCreateSampler(context, given->sampler.is_normalised,
                                         given->sampler.address, given->sampler.filter, &error);
    peer_check(error, "clCreateSampler");
    CL_OK(clSetKernelArg(kernel, 4, sizeof(cl_sampler), &sampler));
    peer_launch(kernel, foil_1d(POINTS), foil_1d(1));
    peer_read(out, result->colours, sizeof result->colours);
    CL_OK(clEnqueueReadImage(peer_queue(), image, CL_TRUE, (size_t[3]){0},
                             (size_t[]){WIDTH, HEIGHT, 1}, 0, 0, result->copy, 0, NULL, NULL));
}

static void run_on_foil(foil_device *device, foil_pipeline *kernel, const trial *given,
                        outcome *result) {
    foil_argument arguments[] = {
        {.name = "out"},
        {.name = "in"},
        {.name = "copy"},
        {.name = "points", .bytes = given->points, .length = sizeof given->points},
        {.name = "s"},
    };
    const foil_texture_desc desc = {
        .format = given->format.ours, .width = WIDTH, .height = HEIGHT, .data = given->pixels};
    foil_sampler_desc sampler;
    OK(foil_buffer_create(device, &(foil_buffer_desc){.length = sizeof result->colours},
                          &arguments[0].buffer));
    OK(foil_texture_create(device, &desc, &arguments[1].texture));
    OK(foil_texture_create(device, &desc, &arguments[2].texture));
    OK(foil_sampler_parse(given->sampler.ours, &sampler));
    OK(foil_sampler_create(device, &sampler, &arguments[4].sampler));
    OK(foil_launch(&(foil_launch_desc){.pipeline = kernel,
                                       .threads = foil_1d(POINTS),
                                       .arguments = arguments,
                                       .argument_count = FOIL_COUNT(arguments)}));
    OK(foil_buffer_read(arguments[0].buffer, 0, result->colours, sizeof result->colours, NULL));
    OK(foil_texture_read(arguments[2].texture, result->copy, sizeof result->copy, NULL));
    foil_buffer_release(arguments[0].buffer);
    foil_texture_release(arguments[1].texture);
    foil_texture_release(arguments[2].texture);
    foil_sampler_release(arguments[4].sampler);
}

/* Points are odd multiples of 1/128 of a pixel. So none is a tie, and 8 bits hold every weight. */
static void fill(trial *self) {
    const foil_format_info *format = pixel_format(self->format.ours);
    unsigned state = self->format.ours;
    for (int i = 0; i < PIXELS; i++) {
        double colour[4];
        for (int c = 0; c < 4; c++)
            colour[c] = rand_r(&state) % 1000 / 999.0;
        pixel_encode(format, colour, self->pixels + i * format->size);
    }
    for (int i = 0; i < 2 * POINTS; i++) {
        const int size = i % 2 ? HEIGHT : WIDTH;
        const float pixels = (float)(rand_r(&state) % (size * 384) | 1) / 128 - (float)size;
        self->points[i / 2][i % 2] = self->sampler.is_normalised ? pixels / (float)size : pixels;
    }
}

/* OpenCL may round a write either way. */
static void compare(const trial *given, const outcome *ours, const outcome *peer) {
    const foil_format_info *format = pixel_format(given->format.ours);
    const double step = format->kind == FOIL_CHANNEL_FLOAT ? 0x1p-10 * (format->bits[0] == 16)
                                                           : 1.01 / (exp2(format->bits[0]) - 1);
    for (int i = 0; i < 4 * POINTS; i++)
        if (!CHECK_MSG(fabsf(ours->colours[i / 4][i % 4] - peer->colours[i / 4][i % 4]) < 1e-6F,
                       "%s, %s: thread %d at (%g, %g) gives %g, and on PoCL %g", format->name,
                       given->sampler.ours, i / 4, given->points[i / 4][0], given->points[i / 4][1],
                       ours->colours[i / 4][i % 4], peer->colours[i / 4][i % 4]))
            break;
    for (int i = 0; i < 4 * PIXELS; i++) {
        double a[4], b[4];
        pixel_decode(format, ours->copy + i / 4 * format->size, a);
        pixel_decode(format, peer->copy + i / 4 * format->size, b);
        if (!CHECK_MSG(fabs(a[i % 4] - b[i % 4]) <= step, "%s: pixel %d is %g, and on PoCL %g",
                       format->name, i / 4, a[i % 4], b[i % 4]))
            break;
    }
}

TEST(common_formats_and_samplers_agree_with_pocl) {
    static const format_pair formats[] = {
        {FOIL_FORMAT_RGBA8UNORM, {CL_RGBA, CL_UNORM_INT8}},
        {FOIL_FORMAT_BGRA8UNORM, {CL_BGRA, CL_UNORM_INT8}},
        {FOIL_FORMAT_RGBA16UNORM, {CL_RGBA, CL_UNORM_INT16}},
        {FOIL_FORMAT_RGBA16FLOAT, {CL_RGBA, CL_HALF_FLOAT}},
        {FOIL_FORMAT_RGBA32FLOAT, {CL_RGBA, CL_FLOAT}},
    };
#define BOTH_FILTERS(words, is_normalised, mode)                                                   \
    {"filter=nearest," words, is_normalised, CL_ADDRESS_##mode, CL_FILTER_NEAREST}, {              \
        "filter=linear," words, is_normalised, CL_ADDRESS_##mode, CL_FILTER_LINEAR                 \
    }
    static const sampler_pair samplers[] = {
        BOTH_FILTERS("address=clamp_to_edge", true, CLAMP_TO_EDGE),
        BOTH_FILTERS("address=clamp_to_zero", true, CLAMP),
        BOTH_FILTERS("address=repeat", true, REPEAT),
        BOTH_FILTERS("address=mirrored_repeat", true, MIRRORED_REPEAT),
        BOTH_FILTERS("address=clamp_to_edge,coord=pixel", false, CLAMP_TO_EDGE),
    };
    setenv("POCL_CACHE_DIR", test_directory(), 1);
    cl_kernel peer = peer_kernel(in_opencl, "test");
    foil_device *device = NULL;
    foil_library *library = NULL;
    foil_pipeline *kernel = NULL;
    OK(foil_device_open(&(foil_device_desc){.backend = "emulator"}, &device));
    OK(foil_library_from_source(device, in_msl, &library));
    OK(foil_pipeline_from_kernel(library, "test", &kernel));
    for (int n = 0; n < FOIL_COUNT(formats) * FOIL_COUNT(samplers); n++) {
        trial given = {.format = formats[n / FOIL_COUNT(samplers)],
                       .sampler = samplers[n % FOIL_COUNT(samplers)]};
        outcome ours = {0}, theirs = {0};
        fill(&given);
        run_on_foil(device, kernel, &given, &ours);
        run_on_opencl(peer, &given, &theirs);
        compare(&given, &ours, &theirs);
    }
    foil_pipeline_release(kernel);
    foil_library_release(library);
    foil_device_close(device);
}
