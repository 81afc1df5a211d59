/* Tests the kernel against the same sums in double precision, on whichever back end is there. */
#include <foil/foil.h>
#include <math.h>
#include <stdio.h>

enum { ROWS = 3, MAX_WIDTH = 1000 };

static void normalise_on_host(const float *x, float *out, uint32_t width) {
    double squares = 0;
    for (uint32_t i = 0; i < width; i++)
        squares += (double)x[i] * x[i];
    for (uint32_t i = 0; i < width; i++)
        out[i] = (float)(x[i] / sqrt(squares / width));
}

static bool matches_host(foil_pipeline *kernel, uint32_t width) {
    float input[ROWS * MAX_WIDTH], expected[ROWS * MAX_WIDTH];
    for (uint32_t i = 0; i < ROWS * width; i++)
        input[i] = cosf((float)i);
    for (uint32_t start = 0; start < ROWS * width; start += width)
        normalise_on_host(input + start, expected + start, width);

    const foil_buffer_desc contents = {.length = sizeof(float) * ROWS * width, .data = input};
    foil_buffer *rows = NULL;
    if (!FOIL_PASSES(foil_buffer_create(foil_pipeline_device(kernel), &contents, &rows)))
        return false;
    const foil_argument arguments[] = {{.name = "rows", .buffer = rows},
                                       {.name = "width", .bytes = &width, .length = sizeof width}};
    const foil_launch_desc launch = {.pipeline = kernel,
                                     .groups = foil_1d(ROWS),
                                     .group_size = foil_1d(128),
                                     .arguments = arguments,
                                     .argument_count = FOIL_COUNT(arguments)};
    const foil_tolerance tolerance = {.rtol = 1e-5};
    const bool passed = FOIL_PASSES(foil_launch(&launch)) &&
                        FOIL_PASSES(foil_expect_buffer(rows, FOIL_SCALAR_FLOAT, expected,
                                                       contents.length, &tolerance));
    foil_buffer_release(rows);
    return passed;
}

int main(void) {
    static const uint32_t widths[] = {1, 33, 128, MAX_WIDTH};
    foil_device *gpu = NULL;
    foil_library *library = NULL;
    foil_pipeline *kernel = NULL;
    bool passed = FOIL_PASSES(foil_device_open(NULL, &gpu)) &&
                  FOIL_PASSES(foil_library_from_file(gpu, "kernels/rms_norm.metal", &library)) &&
                  FOIL_PASSES(foil_pipeline_from_kernel(library, "rms_norm", &kernel));
    for (int i = 0; passed && i < FOIL_COUNT(widths); i++) {
        passed = matches_host(kernel, widths[i]);
        printf("%s - width %u on %s\n", passed ? "ok" : "not ok", widths[i],
               foil_device_get_info(gpu)->backend);
    }
    foil_pipeline_release(kernel);
    foil_library_release(library);
    foil_device_close(gpu);
    return !passed;
}
