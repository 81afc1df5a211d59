/* foil-builder: has PoCL compile OpenCL C to a program binary.
 *
 * It is a process of its own because PoCL's compiler aborts on a full disk, writes to standard
 * error, installs signal handlers and compiles one program at a time. Each line of input,
 *
 *     {"source": TEXT, "options": TEXT, "output": PATH}
 *
 * gets a line in reply: {} once the binary is at PATH, or {"error": TEXT, "kind"?: "environment"}.
 * With --plain it takes none of the shortcuts in shortcuts.h. */
#include "core/error.h"
#include "emulator/device/builder/shortcuts.h"
#include "emulator/device/pocl.h"
#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    pocl_driver driver;
    char *directory; /* PoCL's cache, which holds one program at a time */
    bool plain;
} builder;

static foil_status start(builder *self) {
    self->directory = file_make_temporary_directory("builder-");
    if (!self->directory)
        return core_fail(FOIL_ERROR_UNAVAILABLE, "cannot make a temporary directory: %s",
                         strerror(errno));
    setenv("POCL_CACHE_DIR", self->directory, 1);
    setenv("POCL_KERNEL_CACHE", "1", 1);
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    setenv("POCL_CPU_MAX_CU_COUNT", "1", 1);
    /* PoCL finds the system's linker through PATH. */
    char *path = text_format("%s:/usr/bin:/bin", getenv("PATH") ? getenv("PATH") : "/usr/bin");
    if (path)
        setenv("PATH", path, 1);
    free(path);
    if (!self->plain)
        shortcut_skip_library();
    return pocl_driver_open(&self->driver);
}

static foil_status explain_build(const builder *self, cl_program program, cl_int error) {
    size_t size = 0;
    clGetProgramBuildInfo(program, self->driver.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return core_out_of_memory();
    clGetProgramBuildInfo(program, self->driver.device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    core_set_error("PoCL could not build the generated code (OpenCL error %d); FOIL_DUMP=DIR saves "
                   "it for a bug report\n%.2000s",
                   (int)error, log);
    free(log);
    return FOIL_ERROR_DEVICE;
}

/* Asking for the binary is what makes PoCL generate machine code. */
static foil_status save_binary(cl_program program, const char *path) {
    size_t size = 0;
    cl_int error = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    if (error != CL_SUCCESS || size == 0)
        return pocl_driver_fail("generate machine code", error);
    unsigned char *binary = malloc(size);
    if (!binary)
        return core_out_of_memory();
    foil_status status = FOIL_OK;
    error = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL);
    if (error != CL_SUCCESS)
        status = pocl_driver_fail("hand over a binary", error);
    else if (!file_write_atomic(path, binary, size))
        status = core_fail(FOIL_ERROR_UNAVAILABLE, "cannot write '%s': %s", path, strerror(errno));
    free(binary);
    return status;
}

static foil_status build(const builder *self, const char *source, const char *options,
                         const char *output) {
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(self->driver.context, 1, &source, NULL, &error);
    if (!program)
        return pocl_driver_fail("take a program", error);
    error = clBuildProgram(program, 1, &self->driver.device, options, NULL, NULL);
    if (error == CL_SUCCESS && !self->plain)
        shortcut_share_machine_code(self->directory);
    const foil_status status =
        error == CL_SUCCESS ? save_binary(program, output) : explain_build(self, program, error);
    clReleaseProgram(program);
    return status;
}

static foil_status serve(const builder *self, const char *line) {
    const char *source = NULL;
    const char *options = NULL;
    const char *output = NULL;
    json_t *request = json_loads(line, 0, NULL);
    const foil_status status = json_unpack(request, "{ss ss ss}", "source", &source, "options",
                                           &options, "output", &output) == 0
                                   ? build(self, source, options, output)
                                   : core_fail(FOIL_ERROR_DEVICE, "a request was malformed");
    json_decref(request);
    return status;
}

static void reply(FILE *replies, foil_status status) {
    const char *kind = status == FOIL_ERROR_UNAVAILABLE ? "environment" : NULL;
    json_t *message = json_string(foil_last_error());
    json_t *answer =
        status == FOIL_OK ? json_object() : json_pack("{sO? ss*}", "error", message, "kind", kind);
    json_dumpf(answer, replies, JSON_COMPACT);
    fputc('\n', replies);
    fflush(replies);
    json_decref(answer);
    json_decref(message);
}

int main(int argc, char **argv) {
    builder self = {.plain = argc > 1 && strcmp(argv[1], "--plain") == 0};
    /* Whatever PoCL or the linker prints must not pass for a reply. */
    FILE *replies = fdopen(dup(STDOUT_FILENO), "we");
    if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return EXIT_FAILURE;
    const foil_status started = start(&self);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        reply(replies, started == FOIL_OK ? serve(&self, line) : started);
        if (started == FOIL_OK && file_remove_tree(self.directory))
            file_make_directories(self.directory);
    }
    if (self.directory)
        file_remove_tree(self.directory);
    _exit(EXIT_SUCCESS); /* PoCL's threads are still running */
}
