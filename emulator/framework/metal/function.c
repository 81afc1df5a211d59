/* MTLFunction: a kernel of a library, with the values of its function constants. */
#include "emulator/framework/metal/programs.h"

#include <stdlib.h>
#include <string.h>

enum { FUNCTION_TYPE_KERNEL = 3 };

typedef struct mtl_function_descriptor {
    ns_object base;
    ns_string *name, *specialized_name;
    mtl_constant_values *values;
    uint64_t options;
} mtl_function_descriptor;

typedef struct mtl_function_constant {
    ns_object base;
    ns_string *name;
    uint64_t type, index;
    bool required;
} mtl_function_constant;

static const char *find_kernel(const foil_library_info *info, const char *name) {
    for (int64_t i = 0; i < info->kernel_count; i++)
        if (strcmp(info->kernels[i].name, name) == 0)
            return info->kernels[i].name;
    return NULL;
}

static compilation_outputs specialize(const compilation_inputs *inputs) {
    mtl_library *library = inputs->receiver;
    const mtl_function_descriptor *descriptor = inputs->subject;
    const foil_library_info *info = foil_library_get_info(library->code);
    const char *kernel = find_kernel(info, string_utf8(descriptor->name));
    if (kernel == NULL) {
        return (compilation_outputs){.error = error_new(MTLLibraryErrorDomain,
                                                        MTL_LIBRARY_FUNCTION_NOT_FOUND,
                                                        "Function %s was not found in the library",
                                                        string_utf8(descriptor->name))};
    }
    mtl_function *function = mtl_object_new(&mtl_function_class, library->object.device);
    function->library = object_retain(library);
    function->kernel = kernel;
    function->name = object_retain(
        descriptor->specialized_name != NULL ? descriptor->specialized_name : descriptor->name);
    function->values = object_clone(descriptor->values);
    ns_error *error = function->values == NULL
                          ? NULL
                          : constant_values_match(function->values, info, &function->constants,
                                                  &function->constant_count);
    if (error != NULL) {
        object_release(function);
        return (compilation_outputs){.error = error};
    }
    return (compilation_outputs){.result = function};
}

static compilation_inputs descriptor_inputs(RECEIVER(mtl_library),
                                            const mtl_function_descriptor *descriptor) {
    REQUIRE_KIND(descriptor, mtl_function_descriptor_class);
    REQUIRE(descriptor->name != NULL, "the function's name must not be nil");
    return (compilation_inputs){.receiver = self, .subject = descriptor};
}

static mtl_function *new_described(RECEIVER(mtl_library), const mtl_function_descriptor *descriptor,
                                   ns_error **error) {
    const compilation_inputs inputs = descriptor_inputs(self, cmd, descriptor);
    return compilation_hand_over(specialize(&inputs), NULL, error);
}

static void new_described_later(RECEIVER(mtl_library), const mtl_function_descriptor *descriptor,
                                const block *handler) {
    REQUIRE_POINTER(handler);
    const compilation_inputs inputs = descriptor_inputs(self, cmd, descriptor);
    compile_later(specialize, &inputs, handler, HANDLER_PLAIN);
}

static mtl_function_descriptor *new_descriptor(RECEIVER(mtl_library), const ns_string *name,
                                               const mtl_constant_values *values) {
    REQUIRE_KIND(name, ns_string_class);
    mtl_function_descriptor *descriptor = object_new(&mtl_function_descriptor_class);
    descriptor->name = object_retain(name);
    descriptor->values = object_clone(values);
    return descriptor;
}

static mtl_function *new_named(RECEIVER(mtl_library), const ns_string *name) {
    mtl_function_descriptor *descriptor = new_descriptor(self, cmd, name, NULL);
    mtl_function *function = new_described(self, cmd, descriptor, NULL);
    object_release(descriptor);
    return function;
}

static mtl_function *new_with_values(RECEIVER(mtl_library), const ns_string *name,
                                     const mtl_constant_values *values, ns_error **error) {
    REQUIRE_KIND(values, mtl_constant_values_class);
    mtl_function_descriptor *descriptor = new_descriptor(self, cmd, name, values);
    mtl_function *function = new_described(self, cmd, descriptor, error);
    object_release(descriptor);
    return function;
}

static void new_with_values_later(RECEIVER(mtl_library), const ns_string *name,
                                  const mtl_constant_values *values, const block *handler) {
    REQUIRE_KIND(values, mtl_constant_values_class);
    mtl_function_descriptor *descriptor = new_descriptor(self, cmd, name, values);
    new_described_later(self, cmd, descriptor, handler);
    object_release(descriptor);
}

/* A specialised function has no constants left. Otherwise these are the whole library's. */
static ns_dictionary *constants_dictionary(RECEIVER(mtl_function)) {
    const foil_library_info *info = foil_library_get_info(self->library->code);
    ns_dictionary *dictionary = object_new(&ns_dictionary_class);
    for (int64_t i = 0; self->values == NULL && i < info->constant_count; i++) {
        const foil_constant_info *declared = &info->constants[i];
        mtl_function_constant *constant = object_new(&mtl_function_constant_class);
        constant->name = string_new(declared->name);
        constant->type = data_type_of_vector(declared->scalar, declared->components);
        constant->index = (uint64_t)declared->index;
        constant->required = declared->is_required;
        dictionary_set(dictionary, constant->name, constant);
        object_release(constant);
    }
    return object_autorelease(dictionary);
}

static uint64_t function_type(RECEIVER(mtl_function)) {
    return FUNCTION_TYPE_KERNEL;
}

static void destroy(void *object) {
    mtl_function *self = object;
    free(self->constants);
    object_release(self->values);
    object_release(self->library);
}

static void *autoreleased_descriptor(CLASS_RECEIVER) {
    return object_autorelease(object_new(&mtl_function_descriptor_class));
}

const method_spec library_function_methods[] = {
    METHOD("newFunctionWithName:", "@@:@", new_named),
    METHOD("newFunctionWithName:constantValues:error:", "@@:@@^@", new_with_values),
    METHOD("newFunctionWithName:constantValues:completionHandler:", "v@:@@@?",
           new_with_values_later),
    METHOD("newFunctionWithDescriptor:error:", "@@:@^@", new_described),
    METHOD("newFunctionWithDescriptor:completionHandler:", "v@:@@?", new_described_later),
    {0},
};

class_spec mtl_function_class = {
    .name = "MTLFunction",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_function),
    .destroy = destroy,
    .methods =
        (const method_spec[]){
            METHOD("functionType", "Q@:", function_type),
            METHOD("functionConstantsDictionary", "@@:", constants_dictionary),
            {0},
        },
    .properties = (const property_spec[]){READONLY("name", mtl_function, name), {0}},
};

class_spec mtl_function_descriptor_class = {
    .name = "MTLFunctionDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_function_descriptor),
    .class_methods =
        (const method_spec[]){METHOD("functionDescriptor", "@#:", autoreleased_descriptor), {0}},
    .properties =
        (const property_spec[]){
            OBJECT_PROPERTY("name", "setName:", mtl_function_descriptor, name, &ns_string_class),
            OBJECT_PROPERTY("specializedName", "setSpecializedName:", mtl_function_descriptor,
                            specialized_name, &ns_string_class),
            OBJECT_PROPERTY("constantValues", "setConstantValues:", mtl_function_descriptor, values,
                            &mtl_constant_values_class),
            PROPERTY("options", "setOptions:", mtl_function_descriptor, options),
            {0},
        },
};

class_spec mtl_function_constant_class = {
    .name = "MTLFunctionConstant",
    .size = sizeof(mtl_function_constant),
    .properties =
        (const property_spec[]){
            READONLY("name", mtl_function_constant, name),
            READONLY("type", mtl_function_constant, type),
            READONLY("index", mtl_function_constant, index),
            READONLY("required", mtl_function_constant, required),
            {0},
        },
};
