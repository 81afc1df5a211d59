/* PoCL's CPU device, through the OpenCL API. */
#ifndef FOIL_DEVICE_BUILDER_OPENCL_H
#define FOIL_DEVICE_BUILDER_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <foil/base.h>

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem result;
    char version[256]; /* of PoCL, with its LLVM and build options */
} opencl_device;

/* Finds the device among the installed drivers. */
foil_status opencl_open(opencl_device *pocl);

/* Builds a program that ends with entry.cl, and gives the address of its `foil_main`. */
foil_status opencl_build(const opencl_device *pocl, const char *source, const char *options,
                         const void **entry);

#endif
