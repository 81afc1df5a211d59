/* The Objective-C runtime and Metal, loaded at run time so that Foil links against neither. */
#ifndef FOIL_METAL_RUNTIME_H
#define FOIL_METAL_RUNTIME_H

#include <foil/foil.h>
#include <stdbool.h>

typedef struct objc_object *objc_id;
typedef const struct objc_selector *objc_sel;
typedef void (*objc_function)(void);

typedef struct metal_runtime {
    objc_id (*get_class)(const char *name);
    objc_sel (*register_selector)(const char *name);
    const void *(*get_method)(objc_id class_object, objc_sel selector);
    const char *(*get_type_encoding)(const void *method);
    objc_function send;        /* objc_msgSend; NULL on a plain GNU runtime */
    objc_function send_struct; /* for results returned in memory */
    objc_function (*look_up)(objc_id receiver, objc_sel selector); /* GNU's alternative to send */
    void *stack_block_class;
    objc_id (*create_default_device)(void);
    objc_id (*copy_all_devices)(void);
    /* dispatch_data_create, or NULL */
    objc_id (*create_data)(const void *bytes, size_t size, void *queue, void *destructor);
    bool is_stand_in; /* FOIL_METAL_FRAMEWORK took the place of Apple's Metal */
} metal_runtime;

/* Loads the libraries, which then stay for the life of the process. Not thread-safe. */
foil_status metal_runtime_load(metal_runtime *runtime);

#endif
