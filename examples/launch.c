/* Compiles a kernel and launches it:  cc launch.c $(pkg-config --cflags --libs foil) */
#include <foil/foil.h>
#include <stdio.h>

static const char source[] =
    "kernel void square(device float *x, uint i [[thread_position_in_grid]]) { x[i] *= x[i]; }";

int main(void) {
    float x[] = {1, 2, 3, 4};
    foil_device *gpu = NULL;
    foil_library *library = NULL;
    foil_pipeline *square = NULL;
    foil_buffer *buffer = NULL;
    const foil_buffer_desc contents = {.length = sizeof x, .data = x};

    const bool done =
        FOIL_PASSES(foil_device_open(NULL, &gpu)) &&
        FOIL_PASSES(foil_library_from_source(gpu, source, &library)) &&
        FOIL_PASSES(foil_pipeline_from_kernel(library, "square", &square)) &&
        FOIL_PASSES(foil_buffer_create(gpu, &contents, &buffer)) &&
        FOIL_PASSES(foil_launch(&(foil_launch_desc){
            .pipeline = square,
            .threads = foil_1d(FOIL_COUNT(x)),
            .arguments = &(foil_argument){.name = "x", .buffer = buffer},
            .argument_count = 1,
        })) &&
        FOIL_PASSES(foil_buffer_read(buffer, 0, x, sizeof x, NULL)); /* waits for the kernel */
    if (done)
        printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]);

    foil_buffer_release(buffer);
    foil_pipeline_release(square);
    foil_library_release(library);
    foil_device_close(gpu);
    return !done;
}
