/* MTLDevice: opening one, and what it says about itself. */
#include "emulator/framework/include/foil_metal.h"
#include "emulator/framework/metal/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FAMILY_APPLE1 = 1001,
    FAMILY_APPLE8 = 1008,
    FAMILY_MAC1 = 2001,
    FAMILY_MAC2 = 2002,
    FAMILY_COMMON1 = 3001,
    FAMILY_COMMON3 = 3003,
    FAMILY_METAL3 = 5001,
};

static mtl_device *default_device;
static pid_t default_device_process;
static atomic_bool exiting, is_recording_disabled;

void foil_metal_disable_recording(void) {
    atomic_store(&is_recording_disabled, true);
}

static mtl_device *create_device(void) {
    /* Every buffer names its own storage mode, so the project's preference has no say. */
    const foil_device_desc emulator = {.backend = "emulator",
                                       .options = &(const foil_option){"storage", "shared"},
                                       .option_count = 1,
                                       .record = atomic_load(&is_recording_disabled) ? "" : NULL};
    foil_device *gpu = NULL;
    if (foil_device_open(&emulator, &gpu) != FOIL_OK) {
        (void)fprintf(stderr, "foil: there is no Metal device: %s\n", foil_last_error());
        return NULL;
    }
    mtl_device *device = object_new(&mtl_device_class);
    device->gpu = gpu;
    device->limits = &foil_device_get_info(gpu)->limits;
    (void)foil_device_set_log_handler(gpu, log_deliver, device);
    return device;
}

int64_t foil_metal_live_objects(void) {
    jobs_settle();
    if (default_device != NULL) {
        queues_watch_all();
        (void)foil_device_wait(default_device->gpu);
        jobs_settle();
    }
    return object_count();
}

bool process_is_exiting(void) {
    return atomic_load(&exiting);
}

/* Work that nothing waited for still gives its reports, and ends before PoCL is torn down. */
static void finish_work(void) {
    atomic_store(&exiting, true);
    if (getpid() == default_device_process && !job_is_running_here())
        (void)foil_device_wait(default_device->gpu);
}

static void register_finish(void) {
    (void)atexit(finish_work);
}

void finish_work_at_exit(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_finish);
}

static void open_default_device(void) {
    default_device = create_device();
    if (default_device != NULL) {
        object_make_immortal(default_device);
        default_device_process = getpid();
    }
}

mtl_device *MTLCreateSystemDefaultDevice(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_default_device);
    return default_device;
}

ns_array *MTLCopyAllDevices(void) {
    ns_array *devices = array_new();
    if (MTLCreateSystemDefaultDevice() != NULL)
        array_adopt(devices, default_device);
    return devices;
}

/* Devices never come or go, so the handler is never called. */
ns_array *MTLCopyAllDevicesWithObserver(void **observer, IGNORED const block *handler) {
    if (observer != NULL)
        *observer = object_new(&ns_object_class);
    return MTLCopyAllDevices();
}

void MTLRemoveDeviceObserver(const void *observer) {
    object_release(observer);
}

void *mtl_object_new(const class_spec *spec, mtl_device *device) {
    mtl_object *object = object_new(spec);
    object->device = object_retain(device);
    return object;
}

void *explain_nil(const void *self, SEL cmd, const char *cause) {
    (void)fprintf(stderr, "foil: -[%s %s] gives nil: %s\n", class_name_of(self), sel_getName(cmd),
                  cause);
    return NULL;
}

/* Programs such as tinygrad take "virtual" to mean that there are no indirect command buffers. */
static ns_string *get_name(RECEIVER(void)) {
    return object_autorelease(string_new("Foil virtual GPU"));
}

static void *get_architecture(RECEIVER(mtl_device)) {
    return object_autorelease(object_new(&mtl_architecture_class));
}

static ns_string *get_architecture_name(RECEIVER(void)) {
    return object_autorelease(string_new("foil"));
}

static bool supports_family(RECEIVER(mtl_device), int64_t family) {
    return (family >= FAMILY_APPLE1 && family <= FAMILY_APPLE8) || family == FAMILY_MAC1 ||
           family == FAMILY_MAC2 || (family >= FAMILY_COMMON1 && family <= FAMILY_COMMON3) ||
           family == FAMILY_METAL3;
}

static mtl_size max_group_size(RECEIVER(mtl_device)) {
    const int64_t *size = self->limits->max_group_size;
    return (mtl_size){(uint64_t)size[0], (uint64_t)size[1], (uint64_t)size[2]};
}

static int64_t max_threadgroup_memory(RECEIVER(mtl_device)) {
    return self->limits->max_threadgroup_memory;
}

static int64_t max_buffer_length(RECEIVER(mtl_device)) {
    return self->limits->max_buffer_length;
}

static int64_t recommended_memory(RECEIVER(mtl_device)) {
    return self->limits->recommended_memory;
}

static int64_t allocated_size(RECEIVER(mtl_device)) {
    return foil_device_allocated_bytes(self->gpu);
}

static bool yes(RECEIVER(mtl_device)) {
    return true;
}

static bool no(RECEIVER(mtl_device)) {
    return false;
}

static uint64_t zero(RECEIVER(mtl_device)) {
    return 0;
}

static uint64_t one(RECEIVER(mtl_device)) {
    return 1;
}

static bool supports_counter_sampling(RECEIVER(mtl_device), IGNORED uint64_t point) {
    return false;
}

static void sample_timestamps(RECEIVER(mtl_device), uint64_t *cpu, uint64_t *gpu) {
    REQUIRE_POINTER(cpu);
    REQUIRE_POINTER(gpu);
    *cpu = dispatch_time(0, 0);
    *gpu = *cpu;
}

class_spec mtl_device_class = {
    .name = "MTLDevice",
    .is_protocol = true,
    .size = sizeof(mtl_device),
    .methods =
        (const method_spec[]){
            METHOD("name", "@@:", get_name),
            METHOD("architecture", "@@:", get_architecture),
            METHOD("registryID", "Q@:", one),
            METHOD("supportsFamily:", "B@:q", supports_family),
            METHOD("maxThreadsPerThreadgroup", SIZE_ENCODING "@:", max_group_size),
            METHOD("maxThreadgroupMemoryLength", "Q@:", max_threadgroup_memory),
            METHOD("maxBufferLength", "Q@:", max_buffer_length),
            METHOD("recommendedMaxWorkingSetSize", "Q@:", recommended_memory),
            METHOD("currentAllocatedSize", "Q@:", allocated_size),
            METHOD("hasUnifiedMemory", "B@:", yes),
            METHOD("isHeadless", "B@:", yes),
            METHOD("isLowPower", "B@:", no),
            METHOD("isRemovable", "B@:", no),
            METHOD("location", "Q@:", zero), /* built in */
            METHOD("locationNumber", "Q@:", zero),
            METHOD("maxTransferRate", "Q@:", zero),
            METHOD("peerGroupID", "Q@:", zero),
            METHOD("argumentBuffersSupport", "Q@:", one), /* tier 2 */
            METHOD("supportsDynamicLibraries", "B@:", no),
            METHOD("supportsFunctionPointers", "B@:", no),
            METHOD("supportsRaytracing", "B@:", no),
            METHOD("supportsCounterSampling:", "B@:Q", supports_counter_sampling),
            METHOD("sampleTimestamps:gpuTimestamp:", "v@:^Q^Q", sample_timestamps),
            {0},
        },
};

class_spec mtl_architecture_class = {
    .name = "MTLArchitecture",
    .size = sizeof(ns_object),
    .methods = (const method_spec[]){METHOD("name", "@@:", get_architecture_name), {0}},
};

class_spec mtl_object_class = {
    .name = "MTLObject",
    .is_protocol = true,
    .size = sizeof(mtl_object),
    .properties =
        (const property_spec[]){
            READONLY("device", mtl_object, device),
            OBJECT_PROPERTY("label", "setLabel:", mtl_object, label, &ns_string_class),
            {0},
        },
};
