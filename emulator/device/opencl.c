#include "emulator/device/opencl.h"

#include "core/error.h"
#include "emulator/device/host_state.h"
#include "emulator/device/pocl.h"
#include "emulator/device/workdir.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

/* Generated code keeps threads' state off the stack, but report handlers run on it too. */
enum { STACK_NEEDED = 1 << 20 };

typedef void work_function(opencl_next_launch *next, void *context, uint64_t tag);

struct opencl_program {
    cl_program program;
    cl_kernel kernel;
    pthread_mutex_t arguments_lock; /* a kernel's arguments are state, set before each enqueue */
    _Atomic(work_function *) reported_work; /* written by the program itself */
    _Atomic(work_function *) work;          /* the same, once `module` keeps it loaded */
    void *module;
};

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static pocl_driver driver;
static opencl_facts facts;
static bool forked;

static void note_fork(void) {
    forked = true;
}

bool opencl_is_forked(void) {
    return forked;
}

foil_status opencl_check_process(void) {
    if (!forked)
        return FOIL_OK;
    return core_fail(FOIL_ERROR_UNAVAILABLE,
                     "the emulator cannot run in a process that was forked after its first use, "
                     "because PoCL's threads do not survive fork; fork first, or exec");
}

/* A virtual machine may lack instructions that its CPU's name implies. */
static void describe_cpu(char *text, size_t size) {
    unsigned basic[4] = {0};
    unsigned extended[4] = {0};
#ifdef __x86_64__
    __get_cpuid(1, &basic[0], &basic[1], &basic[2], &basic[3]);
    __get_cpuid_count(7, 0, &extended[0], &extended[1], &extended[2], &extended[3]);
#endif
    snprintf(text, size, "%x %x %x %lx %lx", basic[2], extended[1], extended[2],
             getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static void gather_facts(void) {
    char target[128] = "";
    char cpu[80];
    cl_uint units = 1;
    clGetPlatformInfo(driver.platform, CL_PLATFORM_VERSION, sizeof facts.version - 1, facts.version,
                      NULL);
    clGetDeviceInfo(driver.device, CL_DEVICE_NAME, sizeof facts.device - 1, facts.device, NULL);
    clGetDeviceInfo(driver.device, CL_DEVICE_VERSION, sizeof target - 1, target, NULL);
    clGetDeviceInfo(driver.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    const int cores = host_core_count();
    facts.threads = units > 0 && (int)units < cores ? (int)units : cores;
    describe_cpu(cpu, sizeof cpu);
    /* The device's name is left out: it differs between machines that can share binaries. */
    snprintf(facts.identity, sizeof facts.identity, "%s|%s|%s|%.32s|%.32s|%.400s", facts.version,
             target, cpu, variable("POCL_KERNELLIB_NAME"), variable("POCL_LLVM_CPU_NAME"),
             variable("POCL_EXTRA_BUILD_FLAGS"));
}

static foil_status start_driver(void) {
    const foil_status status = pocl_driver_open(&driver);
    if (status != FOIL_OK)
        return status;
    gather_facts();
    pthread_atfork(NULL, NULL, note_fork);
    return FOIL_OK;
}

/* PoCL reads POCL_CACHE_DIR once, as it starts, and has no other way to be told. */
static foil_status start_driver_in_workdir(void) {
    static char setting[PATH_MAX];
    const char *directory = NULL;
    const foil_status status = workdir_get(&directory);
    if (status != FOIL_OK)
        return status;
    snprintf(setting, sizeof setting, "POCL_CACHE_DIR=%s/pocl", directory);
    return host_run_shielded(start_driver, setting);
}

foil_status opencl_open(void) {
    foil_status status = opencl_check_process();
    if (status != FOIL_OK)
        return status;
    pthread_mutex_lock(&open_lock);
    if (!driver.context)
        status = start_driver_in_workdir();
    pthread_mutex_unlock(&open_lock);
    return status;
}

const opencl_facts *opencl_get_facts(void) {
    return &facts;
}

foil_status opencl_program_load(const void *binary, size_t size, const char *options,
                                opencl_program **program) {
    opencl_program *self = calloc(1, sizeof *self);
    if (!self)
        return core_out_of_memory();
    pthread_mutex_init(&self->arguments_lock, NULL);
    const unsigned char *bytes = binary;
    cl_int error = CL_SUCCESS;
    self->program =
        clCreateProgramWithBinary(driver.context, 1, &driver.device, &size, &bytes, NULL, &error);
    if (self->program)
        error = clBuildProgram(self->program, 1, &driver.device, options, NULL, NULL);
    if (error == CL_SUCCESS)
        self->kernel = clCreateKernel(self->program, POCL_ENTRY, &error);
    if (!self->kernel) {
        opencl_program_destroy(self);
        return pocl_driver_fail("load a compiled kernel", error);
    }
    *program = self;
    return FOIL_OK;
}

void opencl_program_destroy(opencl_program *program) {
    if (!program)
        return;
    if (program->module)
        dlclose(program->module);
    if (program->kernel)
        clReleaseKernel(program->kernel);
    if (program->program)
        clReleaseProgram(program->program);
    pthread_mutex_destroy(&program->arguments_lock);
    free(program);
}

foil_status opencl_queue_create(opencl_queue **queue) {
    cl_int error = CL_SUCCESS;
    *queue = (opencl_queue *)clCreateCommandQueue(driver.context, driver.device, 0, &error);
    return *queue ? FOIL_OK : pocl_driver_fail("make a queue", error);
}

void opencl_queue_destroy(opencl_queue *queue) {
    if (queue && !forked)
        clReleaseCommandQueue((cl_command_queue)queue);
}

foil_status opencl_enqueue(opencl_queue *queue, opencl_program *program, int workers,
                           opencl_next_launch *next, void *context, uint64_t tag) {
    const size_t global_size = (size_t)workers;
    const size_t local_size = 1;
    const cl_ulong arguments[] = {(uintptr_t)next, (uintptr_t)context, tag,
                                  (uintptr_t)&program->reported_work};
    cl_int error = CL_SUCCESS;
    pthread_mutex_lock(&program->arguments_lock);
    for (cl_uint i = 0; i < FOIL_COUNT(arguments) && error == CL_SUCCESS; i++)
        error = clSetKernelArg(program->kernel, i, sizeof arguments[i], &arguments[i]);
    if (error == CL_SUCCESS)
        error = clEnqueueNDRangeKernel((cl_command_queue)queue, program->kernel, 1, NULL,
                                       &global_size, &local_size, 0, NULL, NULL);
    pthread_mutex_unlock(&program->arguments_lock);
    return error == CL_SUCCESS ? FOIL_OK : pocl_driver_fail("start a kernel", error);
}

foil_status opencl_finish(opencl_queue *queue) {
    const cl_int error = clFinish((cl_command_queue)queue);
    return error == CL_SUCCESS ? FOIL_OK : pocl_driver_fail("run a kernel", error);
}

bool opencl_work_here(opencl_program *program, opencl_next_launch *next, void *context,
                      uint64_t tag) {
    work_function *work = program->work;
    if (!work || host_stack_left() < STACK_NEEDED)
        return false;
    work(next, context, tag);
    return true;
}

void opencl_program_pin(opencl_program *program) {
    work_function *work = program->reported_work;
    if (program->work || !work)
        return;
    Dl_info place;
    pthread_mutex_lock(&program->arguments_lock);
    if (!program->module && dladdr((void *)work, &place))
        program->module = dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    if (program->module)
        program->work = work;
    pthread_mutex_unlock(&program->arguments_lock);
}
