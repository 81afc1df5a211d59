/* What every Metal class shares: the device, labels and errors.
 *
 * A method that makes an object lives in the file of that object's class, not in its receiver's.
 * Each such file exports a table of them, which register.c adds to the receiver as a category. */
#ifndef FOIL_FRAMEWORK_METAL_H
#define FOIL_FRAMEWORK_METAL_H

#include "emulator/framework/dispatch/dispatch.h"
#include "emulator/framework/foundation/foundation.h"

#include <foil/foil.h>
#include <inttypes.h>

typedef struct mtl_size {
    uint64_t width, height, depth;
} mtl_size;

typedef struct mtl_device {
    ns_object base;
    foil_device *gpu;
    const foil_limits *limits;
    /* Neither list owns its members: they leave when they are deallocated. */
    struct mtl_residency_set *requested_sets;
    struct mtl_log_state *log_states;
} mtl_device;

/* The start of everything that a device makes. */
typedef struct mtl_object {
    ns_object base;
    mtl_device *device;
    ns_string *label;
} mtl_object;

extern class_spec mtl_device_class, mtl_architecture_class, mtl_object_class;

/* The system's default device, which is never deallocated, or NULL if it cannot be opened. */
mtl_device *MTLCreateSystemDefaultDevice(void);
ns_array *MTLCopyAllDevices(void);
ns_array *MTLCopyAllDevicesWithObserver(void **observer, const block *handler);
void MTLRemoveDeviceObserver(const void *observer);

void *mtl_object_new(const class_spec *spec, mtl_device *device);

/* Called at each commit. Exit handlers run latest first, so by then this one comes before the one
 * that stops the emulator's compilers. */
void finish_work_at_exit(void);

/* Whether the process is past main, when the program's handlers may no longer be safe to call. */
bool process_is_exiting(void);

/* For failures that Metal's API has no way to explain: prints the cause and gives nil. */
void *explain_nil(const void *self, SEL cmd, const char *cause);

extern const ns_string *const MTLLibraryErrorDomain;
extern const ns_string *const MTLCommandBufferErrorDomain;

/* Log states */

typedef struct mtl_log_state mtl_log_state;

extern class_spec mtl_log_state_class, mtl_log_state_descriptor_class;
extern const method_spec device_log_methods[];

/* The log handler of a device's `gpu`. */
void log_deliver(const char *line, void *device);

#endif
