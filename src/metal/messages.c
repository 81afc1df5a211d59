/* Sends the messages of messages.def, each through a call that libffi has prepared. */
#include "metal/messages.h"

#include "core/error.h"
#include "core/process.h"

#include <pthread.h>

#if __has_include(<ffi.h>)
#include <ffi.h>
#else
#include <ffi/ffi.h>
#endif

const metal_message metal_messages[METAL_MESSAGE_COUNT] = {
#define MESSAGE0(name, on, need, selector, R)                                                      \
    {selector, METAL_ON_##on, METAL_##need, METAL_TYPE_##R, 0, {METAL_TYPE_VOID}},
#define MESSAGE1(name, on, need, selector, R, A)                                                   \
    {selector, METAL_ON_##on, METAL_##need, METAL_TYPE_##R, 1, {METAL_TYPE_##A}},
#define MESSAGE2(name, on, need, selector, R, A, B)                                                \
    {selector, METAL_ON_##on, METAL_##need, METAL_TYPE_##R, 2, {METAL_TYPE_##A, METAL_TYPE_##B}},
#define MESSAGE3(name, on, need, selector, R, A, B, C)                                             \
    {selector,                                                                                     \
     METAL_ON_##on,                                                                                \
     METAL_##need,                                                                                 \
     METAL_TYPE_##R,                                                                               \
     3,                                                                                            \
     {METAL_TYPE_##A, METAL_TYPE_##B, METAL_TYPE_##C}},
#define MESSAGE4(name, on, need, selector, R, A, B, C, D)                                          \
    {selector,                                                                                     \
     METAL_ON_##on,                                                                                \
     METAL_##need,                                                                                 \
     METAL_TYPE_##R,                                                                               \
     4,                                                                                            \
     {METAL_TYPE_##A, METAL_TYPE_##B, METAL_TYPE_##C, METAL_TYPE_##D}},
#define MESSAGE5(name, on, need, selector, R, A, B, C, D, E)                                       \
    {selector,                                                                                     \
     METAL_ON_##on,                                                                                \
     METAL_##need,                                                                                 \
     METAL_TYPE_##R,                                                                               \
     5,                                                                                            \
     {METAL_TYPE_##A, METAL_TYPE_##B, METAL_TYPE_##C, METAL_TYPE_##D, METAL_TYPE_##E}},
#define MESSAGE9(name, on, need, selector, R, A, B, C, D, E, F, G, H, I)                           \
    {selector,                                                                                     \
     METAL_ON_##on,                                                                                \
     METAL_##need,                                                                                 \
     METAL_TYPE_##R,                                                                               \
     9,                                                                                            \
     {METAL_TYPE_##A, METAL_TYPE_##B, METAL_TYPE_##C, METAL_TYPE_##D, METAL_TYPE_##E,              \
      METAL_TYPE_##F, METAL_TYPE_##G, METAL_TYPE_##H, METAL_TYPE_##I}},
#include "metal/messages.def"
};

enum { HIDDEN_ARGUMENTS = 2 }; /* the receiver and the selector */

typedef struct {
    objc_sel selector;
    ffi_cif call;
    ffi_type *types[HIDDEN_ARGUMENTS + METAL_MAX_ARGUMENTS];
} prepared_message;

static core_shared load_lock = {CORE_SHARED};
static bool is_loaded;
static metal_runtime runtime;
static prepared_message prepared[METAL_MESSAGE_COUNT];

static ffi_type *ffi_type_of(metal_type type) {
    static ffi_type *words[] = {&ffi_type_uint64, &ffi_type_uint64, &ffi_type_uint64, NULL};
    static ffi_type size = {.type = FFI_TYPE_STRUCT, .elements = words};
    static ffi_type range = {.type = FFI_TYPE_STRUCT, .elements = words + 1};
    static ffi_type *bytes[] = {&ffi_type_uint8, &ffi_type_uint8, &ffi_type_uint8, &ffi_type_uint8,
                                NULL};
    static ffi_type swizzle = {.type = FFI_TYPE_STRUCT, .elements = bytes};
    switch (type) {
    case METAL_TYPE_VOID: return &ffi_type_void;
    case METAL_TYPE_BOOLEAN:
    case METAL_TYPE_U8: return &ffi_type_uint8;
    case METAL_TYPE_RESOURCE_ID:
    case METAL_TYPE_U64: return &ffi_type_uint64;
    case METAL_TYPE_I64: return &ffi_type_sint64;
    case METAL_TYPE_FLOAT: return &ffi_type_float;
    case METAL_TYPE_SWIZZLE: return &swizzle;
    case METAL_TYPE_DOUBLE: return &ffi_type_double;
    case METAL_TYPE_SIZE: return &size;
    case METAL_TYPE_RANGE: return &range;
    default: return &ffi_type_pointer;
    }
}

static foil_status prepare(const metal_message *message, prepared_message *entry) {
    entry->selector = runtime.register_selector(message->selector);
    entry->types[0] = entry->types[1] = &ffi_type_pointer;
    for (unsigned i = 0; i < message->argument_count; i++)
        entry->types[HIDDEN_ARGUMENTS + i] = ffi_type_of(message->arguments[i]);
    /* objc_msgSend is called with the method's own prototype, never as a variadic function. */
    if (ffi_prep_cif(&entry->call, FFI_DEFAULT_ABI, HIDDEN_ARGUMENTS + message->argument_count,
                     ffi_type_of(message->result), entry->types) != FFI_OK)
        return core_fail(FOIL_ERROR_DEVICE, "libffi cannot call %s", message->selector);
    return FOIL_OK;
}

foil_status metal_messages_load(void) {
    foil_status status = FOIL_OK;
    core_shared_lock(&load_lock);
    if (!is_loaded) {
        status = metal_runtime_load(&runtime);
        for (size_t i = 0; status == FOIL_OK && i < METAL_MESSAGE_COUNT; i++)
            status = prepare(&metal_messages[i], &prepared[i]);
        is_loaded = status == FOIL_OK;
    }
    core_shared_unlock(&load_lock);
    return status;
}

const metal_runtime *metal_loaded_runtime(void) {
    return &runtime;
}

typedef union {
    mtl_size size; /* the largest comes first, so that {0} clears them all */
    ffi_arg word;  /* libffi widens a narrow result */
    objc_id object;
    void *memory;
    double real;
} reply;

/* Fills in the first two of `values`. libffi may overwrite the array, so it serves one call. */
static reply deliver(metal_message_id message, objc_id self, void **values) {
    reply result = {0};
    if (!self)
        return result;
    prepared_message *entry = &prepared[message];
    objc_function function =
        metal_messages[message].result == METAL_TYPE_SIZE ? runtime.send_struct : runtime.send;
    if (!function)
        function = runtime.look_up(self, entry->selector);
    values[0] = (void *)&self;
    values[1] = (void *)&entry->selector;
    ffi_call(&entry->call, function, &result, values);
    values[0] = NULL;
    return result;
}

#define RETURN_VOID(call) (void)(call)
#define RETURN_OBJECT(call) return (call).object
#define RETURN_OWNED(call) return (call).object
#define RETURN_STRING(call) return (call).memory
#define RETURN_MEMORY(call) return (call).memory
#define RETURN_BOOLEAN(call) return (uint8_t)(call).word != 0
#define RETURN_U64(call) return (call).word
#define RETURN_RESOURCE_ID(call) return (call).word
#define RETURN_I64(call) return (int64_t)(call).word
#define RETURN_DOUBLE(call) return (call).real
#define RETURN_SIZE(call) return (call).size

#define MESSAGE0(name, on, need, selector, R)                                                      \
    METAL_C_##R name(objc_id self) {                                                               \
        void *values[] = {NULL, NULL};                                                             \
        RETURN_##R(deliver(name##_message, self, values));                                         \
    }
#define MESSAGE1(name, on, need, selector, R, A)                                                   \
    METAL_C_##R name(objc_id self, METAL_C_##A a) {                                                \
        void *values[] = {NULL, NULL, (void *)&a};                                                 \
        RETURN_##R(deliver(name##_message, self, values));                                         \
    }
#define MESSAGE2(name, on, need, selector, R, A, B)                                                \
    METAL_C_##R name(objc_id self, METAL_C_##A a, METAL_C_##B b) {                                 \
        void *values[] = {NULL, NULL, (void *)&a, (void *)&b};                                     \
        RETURN_##R(deliver(name##_message, self, values));                                         \
    }
#define MESSAGE3(name, on, need, selector, R, A, B, C)                                             \
    METAL_C_##R name(objc_id self, METAL_C_##A a, METAL_C_##B b, METAL_C_##C c) {                  \
        void *values[] = {NULL, NULL, (void *)&a, (void *)&b, (void *)&c};                         \
        RETURN_##R(deliver(name##_message, self, values));                                         \
    }
#define MESSAGE4(name, on, need, selector, R, A, B, C, D)                                          \
    METAL_C_##R name(objc_id self, METAL_C_##A a, METAL_C_##B b, METAL_C_##C c, METAL_C_##D d) {   \
        void *values[] = {NULL, NULL, (void *)&a, (void *)&b, (void *)&c, (void *)&d};             \
        RETURN_##R(deliver(name##_message, self, values));                                         \
    }
#define MESSAGE5(name, on, need, selector, R, A, B, C, D, E)                                       \
    METAL_C_##R name(objc_id self, METAL_C_##A a, METAL_C_##B b, METAL_C_##C c, METAL_C_##D d,     \
                     METAL_C_##E e) {                                                              \
        void *values[] = {NULL, NULL, (void *)&a, (void *)&b, (void *)&c, (void *)&d, (void *)&e}; \
        RETURN_##R(deliver(name##_message, self, values));                                         \
    }
#define MESSAGE9(name, on, need, selector, R, A, B, C, D, E, F, G, H, I)                           \
    METAL_C_##R name(objc_id self, METAL_C_##A a, METAL_C_##B b, METAL_C_##C c, METAL_C_##D d,     \
                     METAL_C_##E e, METAL_C_##F f, METAL_C_##G g, METAL_C_##H h, METAL_C_##I i) {  \
        void *values[] = {NULL,       NULL,       (void *)&a, (void *)&b, (void *)&c, (void *)&d,  \
                          (void *)&e, (void *)&f, (void *)&g, (void *)&h, (void *)&i};             \
        RETURN_##R(deliver(name##_message, self, values));                                         \
    }
#include "metal/messages.def"

bool metal_responds(objc_id object, metal_message_id message) {
    return ns_responds(object, prepared[message].selector);
}

objc_id metal_new(const char *class_name) {
    return ns_init(ns_alloc(runtime.get_class(class_name)));
}

objc_id metal_pool(void) {
    return metal_new("NSAutoreleasePool");
}

objc_id metal_string(const char *text) {
    return ns_string_from_utf8(runtime.get_class("NSString"), text);
}

const char *metal_text(objc_id string) {
    const char *text = ns_string_utf8(string);
    return text ? text : "";
}

const char *metal_error_text(objc_id error) {
    return error ? metal_text(ns_error_text(error)) : "Metal gave no reason";
}
