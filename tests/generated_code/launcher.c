/* Runs the kernels of one source for random_kernels.py, in one process so that compilers stay warm.
 *
 *     launcher SOURCE INPUTS [OPTION=VALUE]...
 *
 * The halves of the file INPUTS are each kernel's first two buffers. Each line of standard input,
 *
 *     KERNEL GROUPS WIDTH HEIGHT N RESULT_BYTES
 *
 * is one launch. Its results go to a file named after the kernel, and it gets one line in reply:
 * "ran", or what went wrong. */
#include "core/error.h"
#include "support/file.h"

#include <foil/foil.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE, REALS, RESULTS, N, ARGUMENT_COUNT };

typedef struct {
    foil_device *device;
    foil_library *library;
    foil_argument arguments[ARGUMENT_COUNT];
} launcher;

static foil_status start(launcher *self, const char *source, const char *inputs, char **options) {
    TRY(foil_device_open(&(foil_device_desc){.backend = "emulator"}, &self->device));
    for (; *options; options++) {
        const char *name = strsep(options, "=");
        TRY(foil_device_set_option(self->device, name, *options));
    }
    const foil_library_desc library = {
        .path = source, .math_mode = FOIL_MATH_SAFE, .math_functions = FOIL_FUNCTIONS_PRECISE};
    TRY(foil_library_create(self->device, &library, &self->library));
    size_t size = 0;
    char *bytes = file_read(inputs, &size);
    foil_status status = FOIL_OK;
    for (int slot = TABLE; slot <= REALS && status == FOIL_OK; slot++) {
        const foil_buffer_desc half = {.length = (int64_t)size / 2,
                                       .data = bytes ? bytes + slot * size / 2 : NULL};
        status = foil_buffer_create(self->device, &half, &self->arguments[slot].buffer);
    }
    free(bytes);
    for (int slot = 0; slot < ARGUMENT_COUNT; slot++)
        self->arguments[slot].slot = slot;
    return status;
}

static int64_t next_number(char **line) {
    return strtoll(*line, line, 10);
}

/* The caller releases the pipeline and the results, however far this gets. */
static foil_status run(launcher *self, char *line, foil_pipeline **pipeline) {
    const char *kernel = strsep(&line, " ");
    const int64_t groups = next_number(&line), width = next_number(&line);
    const int64_t height = next_number(&line);
    const uint32_t n = (uint32_t)next_number(&line);
    const foil_buffer_desc results = {
        .length = next_number(&line), .storage = FOIL_STORAGE_SHARED, .zeroed = true};
    self->arguments[N] = (foil_argument){.slot = N, .bytes = &n, .length = sizeof n};
    TRY(foil_buffer_create(self->device, &results, &self->arguments[RESULTS].buffer));
    TRY(foil_pipeline_from_kernel(self->library, kernel, pipeline));
    TRY(foil_launch(&(foil_launch_desc){.pipeline = *pipeline,
                                        .groups = foil_2d(groups, 1),
                                        .group_size = foil_2d(width, height),
                                        .arguments = self->arguments,
                                        .argument_count = ARGUMENT_COUNT}));
    void *words = NULL;
    TRY(foil_buffer_map(self->arguments[RESULTS].buffer, &words));
    if (file_write_atomic(kernel, words, (size_t)results.length))
        puts("ran");
    else
        printf("cannot write '%s'\n", kernel);
    return FOIL_OK;
}

static void put_as_one_line(const char *text) {
    for (; *text; text++)
        putchar(*text == '\n' ? ' ' : *text);
    putchar('\n');
}

int main(int argc, char **argv) {
    launcher self = {0};
    if (argc < 3 || start(&self, argv[1], argv[2], argv + 3) != FOIL_OK) {
        (void)fprintf(stderr, "%s\n", argc < 3 ? "too few arguments" : foil_last_error());
        return EXIT_FAILURE;
    }
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        foil_pipeline *pipeline = NULL;
        self.arguments[RESULTS].buffer = NULL;
        if (run(&self, line, &pipeline) != FOIL_OK)
            put_as_one_line(foil_last_error());
        (void)fflush(stdout);
        foil_pipeline_release(pipeline);
        foil_buffer_release(self.arguments[RESULTS].buffer);
    }
    foil_buffer_release(self.arguments[TABLE].buffer);
    foil_buffer_release(self.arguments[REALS].buffer);
    foil_library_release(self.library);
    foil_device_close(self.device);
    return EXIT_SUCCESS;
}
