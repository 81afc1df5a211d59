/* A library's functions and constants, and a pipeline's parameters. */
#include "metal/metal.h"

enum { MTL_FUNCTION_KERNEL = 3, MTL_ACCESS_READ_ONLY = 0 };

/* Metal lists constants for each function, so the library's are their union, in order of index. */
static bool add_constant(objc_id constant, json_t *constants) {
    const json_int_t index = (json_int_t)mtl_constant_index(constant);
    foil_scalar scalar = FOIL_SCALAR_NONE;
    int components = 0;
    if (!metal_split_data_type(mtl_constant_type(constant), &scalar, &components))
        return true;
    size_t place = json_array_size(constants);
    for (; place > 0; place--) {
        const json_int_t before =
            json_integer_value(json_object_get(json_array_get(constants, place - 1), "index"));
        if (before == index)
            return true;
        if (before < index)
            break;
    }
    json_t *entry =
        json_pack("{ss sI ss si}", "name", metal_text(mtl_constant_name(constant)), "index", index,
                  "scalar", foil_scalar_name(scalar), "components", components);
    return json_array_insert_new(constants, place, entry) == 0;
}

static bool add_function(objc_id library, objc_id name, json_t *kernels, json_t *constants) {
    objc_id function = mtl_library_new_function(library, name);
    const bool is_kernel = mtl_function_type(function) == MTL_FUNCTION_KERNEL;
    bool ok = json_array_append_new(
                  kernels, json_pack("{ss ss*}", "name", metal_text(name), "unsupported",
                                     is_kernel ? NULL : "it is not a kernel function")) == 0;
    objc_id used = ns_dictionary_values(mtl_function_constants(function));
    for (uint64_t i = 0; ok && i < ns_array_count(used); i++)
        ok = add_constant(ns_array_at(used, i), constants);
    ns_release(function);
    return ok;
}

foil_status metal_reflect_library(objc_id library, json_t *description) {
    bool ok = json_object_set_new(description, "kernels", json_array()) == 0 &&
              json_object_set_new(description, "constants", json_array()) == 0;
    objc_id names = mtl_library_function_names(library);
    for (uint64_t i = 0; ok && i < ns_array_count(names); i++)
        ok = add_function(library, ns_array_at(names, i), json_object_get(description, "kernels"),
                          json_object_get(description, "constants"));
    return ok ? FOIL_OK : core_out_of_memory();
}

/* Metal does not say whether a buffer is `constant`, nor whether it is a reference. */
static json_t *describe_parameter(objc_id binding, bool is_buffer) {
    json_t *type = is_buffer ? metal_describe_buffer_type(binding)
                             : metal_describe_opaque_type(mtl_group_binding_size(binding),
                                                          mtl_group_binding_alignment(binding));
    return json_pack("{ss ss sI so sb sb}", "name", metal_text(mtl_binding_name(binding)), "space",
                     is_buffer ? "device" : "threadgroup", "slot",
                     (json_int_t)mtl_binding_index(binding), "type", type, "read_only",
                     mtl_binding_access(binding) == MTL_ACCESS_READ_ONLY, "used",
                     mtl_binding_is_used(binding));
}

foil_status metal_reflect_parameters(objc_id reflection, const char *kernel, json_t *parameters) {
    objc_id bindings = mtl_reflection_bindings(reflection);
    for (uint64_t i = 0; i < ns_array_count(bindings); i++) {
        objc_id binding = ns_array_at(bindings, i);
        const int64_t kind = mtl_binding_type(binding);
        if (kind == MTL_BINDING_BUFFER || kind == MTL_BINDING_THREADGROUP) {
            json_t *parameter = describe_parameter(binding, kind == MTL_BINDING_BUFFER);
            if (json_array_append_new(parameters, parameter) != 0)
                return core_out_of_memory();
        } else if (mtl_binding_is_used(binding)) {
            return core_fail(FOIL_ERROR_UNSUPPORTED,
                             "parameter %s of kernel %s is a texture, a sampler or another "
                             "resource that Foil cannot bind",
                             metal_text(mtl_binding_name(binding)), kernel);
        }
    }
    return FOIL_OK;
}
