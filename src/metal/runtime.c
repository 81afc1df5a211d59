/* Opens Metal, or the stand-in that FOIL_METAL_FRAMEWORK names, and finds its entry points. */
#include "metal/runtime.h"

#include "core/error.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define FRAMEWORKS "/System/Library/Frameworks/"

/* ISO C has no cast from dlsym's result to a function pointer, so the bytes are copied. */
static bool bind_symbol(void *library, const char *name, void *pointer) {
    void *address = dlsym(library, name);
    memcpy(pointer, (const void *)&address, sizeof address);
    return address != NULL;
}

/* dlsym also searches a library's dependencies, which is where the runtime itself is found. */
static foil_status bind_symbols(void *library, const char *path, metal_runtime *runtime) {
    const struct {
        const char *name;
        void *pointer;
    } required[] = {
        {"MTLCreateSystemDefaultDevice", (void *)&runtime->create_default_device},
        {"MTLCopyAllDevices", (void *)&runtime->copy_all_devices},
        {"objc_getClass", (void *)&runtime->get_class},
        {"sel_registerName", (void *)&runtime->register_selector},
        {"class_getInstanceMethod", (void *)&runtime->get_method},
        {"method_getTypeEncoding", (void *)&runtime->get_type_encoding},
        {"_NSConcreteStackBlock", (void *)&runtime->stack_block_class},
    };
    const char *missing = NULL;
    for (size_t i = 0; !missing && i < sizeof required / sizeof *required; i++)
        if (!bind_symbol(library, required[i].name, required[i].pointer))
            missing = required[i].name;
    if (!missing && bind_symbol(library, "objc_msgSend", (void *)&runtime->send)) {
#if defined(__x86_64__)
        if (!bind_symbol(library, "objc_msgSend_stret", (void *)&runtime->send_struct))
            missing = "objc_msgSend_stret";
#else
        runtime->send_struct = runtime->send;
#endif
    } else if (!missing && !bind_symbol(library, "objc_msg_lookup", (void *)&runtime->look_up)) {
        missing = "objc_msgSend";
    }
    if (missing)
        return core_fail(FOIL_ERROR_UNAVAILABLE, "%s does not provide Metal's API: it has no %s",
                         path, missing);
    bind_symbol(library, "dispatch_data_create", (void *)&runtime->create_data);
    /* Foil's framework runs on a device of its own, which must not record the same work again. */
    void (*disable_recording)(void) = NULL;
    if (bind_symbol(library, "foil_metal_disable_recording", (void *)&disable_recording))
        disable_recording();
    return FOIL_OK;
}

static const char *system_metal_path(void) {
#if defined(__APPLE__)
    /* Without CoreGraphics in the process, Metal has no default device. */
    (void)dlopen(FRAMEWORKS "CoreGraphics.framework/CoreGraphics", RTLD_LAZY | RTLD_LOCAL);
    return FRAMEWORKS "Metal.framework/Metal";
#else
    return NULL;
#endif
}

foil_status metal_runtime_load(metal_runtime *runtime) {
    const char *stand_in = getenv("FOIL_METAL_FRAMEWORK");
    *runtime = (metal_runtime){.is_stand_in = stand_in && *stand_in};
    const char *path = runtime->is_stand_in ? stand_in : system_metal_path();
    if (!path)
        return core_fail(FOIL_ERROR_UNAVAILABLE,
                         "the metal back end needs macOS; use the emulator back end here, or set "
                         "FOIL_METAL_FRAMEWORK to the path of libfoil-metal.so to run it over "
                         "the emulator");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return core_fail(FOIL_ERROR_UNAVAILABLE, "cannot load %s: %s",
                         runtime->is_stand_in ? "FOIL_METAL_FRAMEWORK" : "Metal", dlerror());
    return bind_symbols(library, path, runtime);
}
