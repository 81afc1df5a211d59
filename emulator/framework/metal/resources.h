/* What commands refer to: buffers, residency sets, events and fences. */
#ifndef FOIL_FRAMEWORK_RESOURCES_H
#define FOIL_FRAMEWORK_RESOURCES_H

#include "emulator/framework/metal/metal.h"

enum { MTL_STORAGE_SHARED = 0, MTL_STORAGE_MANAGED = 1, MTL_STORAGE_PRIVATE = 2 };

typedef struct mtl_buffer {
    mtl_object object;
    foil_buffer *memory;
    uint64_t length, options, storage_mode, purgeable_state;
    atomic_int unretained_uses; /* by unfinished command buffers that hold no reference */
} mtl_buffer;

extern class_spec mtl_buffer_class, mtl_deallocation_class;
extern const method_spec device_buffer_methods[];

#define REQUIRE_WITHIN(buffer, offset, size)                                                       \
    REQUIRE((offset) <= (buffer)->length && (size) <= (buffer)->length - (offset),                 \
            "%" PRIu64 " bytes at offset %" PRIu64 " run past the end of " #buffer                 \
            ", whose length is %" PRIu64,                                                          \
            (uint64_t)(size), (uint64_t)(offset), (buffer)->length)

typedef struct mtl_residency_set mtl_residency_set;

extern class_spec mtl_residency_set_class, mtl_residency_set_descriptor_class;
extern const method_spec device_residency_methods[];

/* Adds the buffers that `sets` make resident, and those of the device's requested sets. */
void residency_collect(const mtl_device *device, const ns_array *sets, ns_array *buffers);

typedef struct mtl_event {
    mtl_object object;
    foil_event *counter;
    ns_array *notifications; /* those still to come */
} mtl_event;

extern class_spec mtl_event_class, mtl_shared_event_class, mtl_event_listener_class,
    mtl_notification_class, mtl_fence_class;
extern const method_spec device_event_methods[];

#endif
