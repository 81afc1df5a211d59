/* Plain OpenCL as a peer: PoCL, or else the only driver there is, as under Oclgrind. */
#ifndef FOIL_BENCH_OPENCL_H
#define FOIL_BENCH_OPENCL_H

#include "bench/harness/bench.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define CL_OK(call) peer_check(call, #call)
void peer_check(cl_int error, const char *call);

cl_command_queue peer_queue(void);
cl_kernel peer_kernel(const char *source, const char *name);

/* Makes a buffer that starts with `data`, and binds it to a parameter. */
cl_mem peer_bind(cl_kernel kernel, int index, const void *data, int64_t length);

/* A `group_size` of rank 0 leaves the choice to the driver. */
void peer_launch(cl_kernel kernel, foil_extent threads, foil_extent group_size);
void peer_read(cl_mem buffer, void *data, int64_t length);

#endif
