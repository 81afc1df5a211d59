#include "bench/harness/opencl.h"

#include <string.h>

enum { MAX_PLATFORMS = 16 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

void peer_check(cl_int error, const char *call) {
    if (error != CL_SUCCESS)
        bench_fail("%s: OpenCL error %d", call, error);
}

static cl_platform_id choose_platform(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    CL_OK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
    for (cl_uint i = 1; i < count && i < MAX_PLATFORMS; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        if (strstr(name, "Portable Computing Language"))
            return platforms[i];
    }
    return platforms[0];
}

cl_command_queue peer_queue(void) {
    if (queue)
        return queue;
    cl_int error = CL_SUCCESS;
    CL_OK(clGetDeviceIDs(choose_platform(), CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    peer_check(error, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &error);
    peer_check(error, "clCreateCommandQueue");
    return queue;
}

cl_kernel peer_kernel(const char *source, const char *name) {
    peer_queue();
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    peer_check(error, "clCreateProgramWithSource");
    CL_OK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &error);
    peer_check(error, "clCreateKernel");
    return kernel;
}

cl_mem peer_bind(cl_kernel kernel, int index, const void *data, int64_t length) {
    cl_int error = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, length, (void *)data, &error);
    peer_check(error, "clCreateBuffer");
    CL_OK(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
    return buffer;
}

void peer_launch(cl_kernel kernel, foil_extent threads, foil_extent group_size) {
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        global[axis] = threads.size[axis];
        local[axis] = group_size.size[axis];
    }
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, threads.rank, NULL, global,
                                 group_size.rank ? local : NULL, 0, NULL, NULL));
}

void peer_read(cl_mem buffer, void *data, int64_t length) {
    CL_OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, length, data, 0, NULL, NULL));
}
