/* Compiles source with Metal's run-time compiler, or hands Metal a library from Apple's own. */
#include "core/library/apple.h"
#include "metal/includes.h"
#include "metal/metal.h"

#include <stdlib.h>
#include <string.h>

enum { MTL_MATH_SAFE = 0, MTL_MATH_RELAXED = 1, MTL_MATH_FAST = 2 };
enum { MTL_FUNCTIONS_FAST = 0, MTL_FUNCTIONS_PRECISE = 1 };

enum { FIRST_LANGUAGE_WITH_LOGS = FOIL_MSL(3, 2) };

objc_id metal_compile_options(int language_version) {
    const uint64_t major = (uint64_t)language_version / 100;
    const uint64_t minor = (uint64_t)language_version % 100 / 10;
    objc_id options = metal_new("MTLCompileOptions");
    mtl_options_set_version(options, major << 16 | minor);
    return options;
}

static void set_math(objc_id options, const foil_library_desc *desc) {
    static const int64_t modes[] = {[FOIL_MATH_FAST] = MTL_MATH_FAST,
                                    [FOIL_MATH_RELAXED] = MTL_MATH_RELAXED,
                                    [FOIL_MATH_SAFE] = MTL_MATH_SAFE};
    const bool is_precise = desc->math_functions == FOIL_FUNCTIONS_PRECISE;
    if (metal_responds(options, mtl_options_set_math_mode_message) &&
        metal_responds(options, mtl_options_set_math_functions_message)) {
        mtl_options_set_math_mode(options, modes[desc->math_mode]);
        mtl_options_set_math_functions(options,
                                       is_precise ? MTL_FUNCTIONS_PRECISE : MTL_FUNCTIONS_FAST);
    } else {
        /* Before macOS 15 one switch sets both, so err on the strict side. */
        mtl_options_set_fast_math(options, desc->math_mode == FOIL_MATH_FAST && !is_precise);
    }
}

static foil_status set_macros(objc_id options, const foil_library_desc *desc) {
    if (desc->macro_count == 0)
        return FOIL_OK;
    objc_id *names = (objc_id *)calloc(2 * (size_t)desc->macro_count, sizeof(objc_id));
    if (!names)
        return core_out_of_memory();
    objc_id *values = names + desc->macro_count;
    foil_status status = FOIL_OK;
    uint64_t count = 0;
    for (int64_t i = 0; status == FOIL_OK && i < desc->macro_count; i++) {
        const foil_option *macro = &desc->macros[i];
        int64_t later = i + 1;
        while (later < desc->macro_count && strcmp(desc->macros[later].name, macro->name) != 0)
            later++;
        if (later < desc->macro_count)
            continue;
        names[count] = metal_string(macro->name);
        values[count] = metal_string(macro->value);
        /* A nil in a dictionary raises an exception, which C cannot catch. */
        if (!names[count] || !values[count])
            status = core_fail(FOIL_ERROR_INVALID, "the macro %s is not UTF-8", macro->name);
        count++;
    }
    if (status == FOIL_OK)
        mtl_options_set_macros(
            options, ns_dictionary_from(metal_loaded_runtime()->get_class("NSDictionary"),
                                        (const void *)values, (const void *)names, count));
    free((void *)names);
    return status;
}

static foil_status compile(const backend_device *device, backend_library *library,
                           const char *source) {
    /* Metal's own default depends on the SDK that the program was linked with. */
    const int version = library->desc.language_version ? library->desc.language_version
                                                       : device->info.language_version;
    objc_id text = metal_string(source);
    if (!text)
        return core_fail(FOIL_ERROR_INVALID, "%s is not UTF-8", library->desc.path);

    objc_id options = metal_compile_options(version);
    set_math(options, &library->desc);
    if (version >= FIRST_LANGUAGE_WITH_LOGS && strstr(source, "os_log") &&
        metal_responds(options, mtl_options_set_logging_message))
        mtl_options_set_logging(options, true);
    const foil_status status = set_macros(options, &library->desc);
    objc_id error = NULL;
    if (status == FOIL_OK)
        library->state = mtl_device_new_library(metal_device_of(device), text, options, &error);
    ns_release(options);
    if (status != FOIL_OK)
        return status;
    if (!library->state)
        return core_fail(FOIL_ERROR_COMPILE, "%s", metal_error_text(error));
    /* An error that comes with a library holds the warnings. */
    if (error && json_object_set_new(library->reflection, "warnings",
                                     json_string_nocheck(metal_error_text(error))) != 0)
        return core_out_of_memory();
    return metal_reflect_library(library->state, source, library->reflection);
}

static foil_status load(const backend_device *device, backend_library *library) {
    const foil_library_desc *desc = &library->desc;
    if (!metal_loaded_runtime()->create_data)
        return core_fail(FOIL_ERROR_UNSUPPORTED, "this Metal has no dispatch_data_create");
    arena memory = {0};
    metallib contents;
    foil_status status = core_apple_open(library, &memory, &contents);
    arena_release(&memory);
    TRY(status);
    objc_id pool = metal_pool();
    objc_id error = NULL;
    objc_id data =
        metal_loaded_runtime()->create_data(desc->source, (size_t)desc->source_length, NULL, NULL);
    library->state = mtl_device_load_library(metal_device_of(device), data, &error);
    ns_release(data);
    if (!library->state) {
        status = core_fail(FOIL_ERROR_FORMAT, "%s: %s", desc->path, metal_error_text(error));
        json_decref(library->reflection);
        library->reflection = NULL;
    }
    ns_release(pool);
    return status;
}

foil_status metal_library_create(backend_device *device, backend_library *library) {
    if (core_is_apples(&library->desc))
        return load(device, library);
    library->reflection = json_pack("{s[]}", "includes");
    if (!library->reflection)
        return core_out_of_memory();
    char *source = NULL;
    foil_status status = metal_inline_includes(
        &library->desc, json_object_get(library->reflection, "includes"), &source);
    objc_id pool = metal_pool();
    if (status == FOIL_OK)
        status = compile(device, library, source);
    if (status != FOIL_OK) {
        ns_release(library->state);
        json_decref(library->reflection);
        library->state = NULL;
        library->reflection = NULL;
    }
    ns_release(pool);
    free(source);
    return status;
}
