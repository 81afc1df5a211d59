#include "emulator/device/pocl/builder/opencl.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32 };

static foil_status fail(const char *doing, cl_int error) {
    if (error == CL_OUT_OF_HOST_MEMORY)
        return core_out_of_memory();
    return core_fail(FOIL_ERROR_DEVICE, "PoCL failed to %s (OpenCL error %d)", doing, (int)error);
}

static bool is_pocl(cl_platform_id platform) {
    char name[256] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return strstr(name, "Portable Computing Language") != NULL;
}

static foil_status fail_without_device(const char *cause, const char *variable) {
    const char *value = getenv(variable);
    return core_fail(FOIL_ERROR_UNAVAILABLE,
                     "machine code needs PoCL's CPU device, and %s%s%s%s%s; on Debian and Ubuntu, "
                     "the package is pocl-opencl-icd",
                     cause, value ? " with " : "", value ? variable : "", value ? "=" : "",
                     value ? value : "");
}

static foil_status find_device(opencl_device *pocl) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0)
        return fail_without_device("there is no OpenCL driver", "OCL_ICD_VENDORS");
    bool has_pocl = false;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        if (!is_pocl(platforms[i]))
            continue;
        has_pocl = true;
        clGetPlatformInfo(platforms[i], CL_PLATFORM_VERSION, sizeof pocl->version - 1,
                          pocl->version, NULL);
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &pocl->device, NULL) == CL_SUCCESS)
            return FOIL_OK;
    }
    if (has_pocl)
        return fail_without_device("PoCL offers none", "POCL_DEVICES");
    return fail_without_device("there are only other OpenCL drivers", "OCL_ICD_VENDORS");
}

foil_status opencl_open(opencl_device *pocl) {
    TRY(find_device(pocl));
    cl_int error = CL_SUCCESS;
    pocl->context = clCreateContext(NULL, 1, &pocl->device, NULL, NULL, &error);
    if (pocl->context)
        pocl->queue = clCreateCommandQueue(pocl->context, pocl->device, 0, &error);
    if (pocl->queue)
        pocl->result =
            clCreateBuffer(pocl->context, CL_MEM_WRITE_ONLY, sizeof(cl_ulong), NULL, &error);
    return pocl->result ? FOIL_OK : fail("start", error);
}

static foil_status explain_build(const opencl_device *pocl, cl_program program, cl_int error) {
    size_t size = 0;
    clGetProgramBuildInfo(program, pocl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return core_out_of_memory();
    clGetProgramBuildInfo(program, pocl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    core_set_error("PoCL could not build the generated code (OpenCL error %d); FOIL_DUMP=DIR saves "
                   "it for a bug report\n%.2000s",
                   (int)error, log);
    free(log);
    return FOIL_ERROR_DEVICE;
}

/* The first launch is what makes PoCL generate machine code, and load it. */
static foil_status run_entry(const opencl_device *pocl, cl_program program, const void **entry) {
    const size_t one = 1;
    const cl_ulong no_launch = 0;
    cl_int error = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "foil_entry", &error);
    if (!kernel)
        return fail("find the kernel", error);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&pocl->result);
    clSetKernelArg(kernel, 1, sizeof no_launch, &no_launch);
    error = clEnqueueNDRangeKernel(pocl->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (error == CL_SUCCESS)
        error = clEnqueueReadBuffer(pocl->queue, pocl->result, CL_TRUE, 0, sizeof *entry,
                                    (void *)entry, 0, NULL, NULL);
    clReleaseKernel(kernel);
    return error == CL_SUCCESS ? FOIL_OK : fail("generate machine code", error);
}

foil_status opencl_build(const opencl_device *pocl, const char *source, const char *options,
                         const void **entry) {
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(pocl->context, 1, &source, NULL, &error);
    if (!program)
        return fail("take a program", error);
    error = clBuildProgram(program, 1, &pocl->device, options, NULL, NULL);
    const foil_status status =
        error == CL_SUCCESS ? run_entry(pocl, program, entry) : explain_build(pocl, program, error);
    clReleaseProgram(program);
    return status;
}
