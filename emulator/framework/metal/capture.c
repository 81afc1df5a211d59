/* MTLCaptureManager. Captures are for Xcode's debugger, so starting one fails, as it does on a Mac
 * where they are not enabled. */
#include "emulator/framework/metal/commands.h"

EXPORT_STRING(MTLCaptureErrorDomain, "MTLCaptureErrorDomain");

typedef struct mtl_capture_scope {
    mtl_object object;
    mtl_command_queue *queue;
} mtl_capture_scope;

typedef struct mtl_capture_descriptor {
    ns_object base;
    void *subject;
    MTLCaptureDestination destination;
    ns_url *url;
} mtl_capture_descriptor;

typedef struct mtl_capture_manager {
    ns_object base;
    mtl_capture_scope *default_scope;
} mtl_capture_manager;

static void set_descriptor_defaults(void *object) {
    ((mtl_capture_descriptor *)object)->destination = MTLCaptureDestinationDeveloperTools;
}

class_spec mtl_capture_descriptor_class = {
    .name = "MTLCaptureDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_capture_descriptor),
    .set_defaults = set_descriptor_defaults,
};

class_spec mtl_capture_scope_class = {
    .name = "MTLCaptureScope",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_capture_scope),
};

class_spec mtl_capture_manager_class = {
    .name = "MTLCaptureManager",
    .size = sizeof(mtl_capture_manager),
};

static mtl_capture_manager *manager;

static void make_manager(void) {
    manager = object_new(&mtl_capture_manager_class);
    object_make_immortal(manager);
}

static mtl_capture_manager *shared_manager(CLASS_RECEIVER) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_manager);
    return manager;
}

static mtl_capture_scope *new_device_scope(RECEIVER(mtl_capture_manager), mtl_device *device) {
    return mtl_object_new(&mtl_capture_scope_class, device);
}

static mtl_capture_scope *new_queue_scope(RECEIVER(mtl_capture_manager), mtl_command_queue *queue) {
    mtl_capture_scope *scope = new_device_scope(self, cmd, queue->object.device);
    scope->queue = object_retain(queue);
    return scope;
}

static bool start_capture(RECEIVER(mtl_capture_manager),
                          IGNORED const mtl_capture_descriptor *descriptor, ns_error **error) {
    return give_error(error_new(MTLCaptureErrorDomain, MTLCaptureErrorNotSupported,
                                "Capturing is not supported. `foil exec --record DIR` records a "
                                "trace."),
                      error);
}

#include "methods/metal/capture.inc"
