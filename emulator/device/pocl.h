/* Finds PoCL's CPU device among the installed OpenCL drivers. */
#ifndef FOIL_DEVICE_POCL_H
#define FOIL_DEVICE_POCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <foil/base.h>

/* The one kernel of every program. builder/entry.cl defines it. */
#define POCL_ENTRY "foil_entry"

typedef struct {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
} pocl_driver;

foil_status pocl_driver_open(pocl_driver *driver);

/* Fails with "PoCL failed to DOING". */
foil_status pocl_driver_fail(const char *doing, cl_int error);

#endif
