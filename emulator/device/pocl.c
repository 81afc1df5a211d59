#include "emulator/device/pocl.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32 };

foil_status pocl_driver_fail(const char *doing, cl_int error) {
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
    if (value)
        return core_fail(FOIL_ERROR_UNAVAILABLE,
                         "the emulator needs PoCL's CPU device, and %s with %s=%s; on Debian and "
                         "Ubuntu, the package is pocl-opencl-icd",
                         cause, variable, value);
    return core_fail(FOIL_ERROR_UNAVAILABLE,
                     "the emulator needs PoCL's CPU device, and %s; on Debian and Ubuntu, install "
                     "pocl-opencl-icd",
                     cause);
}

static foil_status find_device(pocl_driver *driver) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0)
        return fail_without_device("found no OpenCL driver", "OCL_ICD_VENDORS");
    bool has_pocl = false;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        if (!is_pocl(platforms[i]))
            continue;
        has_pocl = true;
        driver->platform = platforms[i];
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &driver->device, NULL) ==
            CL_SUCCESS)
            return FOIL_OK;
    }
    if (has_pocl)
        return fail_without_device("PoCL offers none", "POCL_DEVICES");
    return fail_without_device("found only other OpenCL drivers", "OCL_ICD_VENDORS");
}

foil_status pocl_driver_open(pocl_driver *driver) {
    const foil_status status = find_device(driver);
    if (status != FOIL_OK)
        return status;
    cl_int error = CL_SUCCESS;
    driver->context = clCreateContext(NULL, 1, &driver->device, NULL, NULL, &error);
    return driver->context ? FOIL_OK : pocl_driver_fail("make a context", error);
}
