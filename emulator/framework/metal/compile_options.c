/* MTLCompileOptions. */
#include "emulator/framework/metal/programs.h"

#include <stdlib.h>

enum { MAJOR_SHIFT = 16, MINOR_MASK = 0xffff };

struct mtl_compile_options {
    ns_object base;
    ns_dictionary *macros;
    MTLMathMode math_mode;
    MTLMathFloatingPointFunctions math_functions;
    bool has_math_functions;
    MTLLanguageVersion language_version; /* 0 until it is set */
    uint64_t max_threads;
    /* Kept for their getters. */
    MTLLibraryOptimizationLevel optimization_level;
    MTLCompileSymbolVisibility visibility;
    bool preserve_invariance, enable_logging, allows_undefined;
    ns_string *install_name;
};

static int foil_language_version(uint64_t version) {
    return FOIL_MSL((int)(version >> MAJOR_SHIFT), (int)(version & MINOR_MASK));
}

static foil_math_mode foil_math(int64_t mode) {
    if (mode == MTLMathModeFast)
        return FOIL_MATH_FAST;
    return mode == MTLMathModeRelaxed ? FOIL_MATH_RELAXED : FOIL_MATH_SAFE;
}

/* Programs that set only the safe mode count on pow(-2, 2) being 4, and pass on a Mac. */
static MTLMathFloatingPointFunctions math_functions(RECEIVER(const mtl_compile_options)) {
    if (self->has_math_functions)
        return self->math_functions;
    return self->math_mode == MTLMathModeSafe ? MTLMathFloatingPointFunctionsPrecise
                                              : MTLMathFloatingPointFunctionsFast;
}

uint64_t options_max_threads(const mtl_compile_options *options) {
    return options != NULL ? options->max_threads : 0;
}

foil_status compile_with_options(const mtl_device *device, const ns_string *source,
                                 const mtl_compile_options *options, foil_library **code) {
    foil_library_desc desc = {.source = string_utf8(source)};
    if (options == NULL)
        return compile_source(device, desc, code);
    const size_t count = options->macros != NULL ? options->macros->keys->count : 0;
    foil_option *macros = allocate(count, sizeof *macros);
    ns_array *texts = array_new();
    for (size_t i = 0; i < count; i++) {
        const void *value = options->macros->values->items[i];
        ns_string *text =
            object_is(value, &ns_number_class) ? number_new_text(value) : object_retain(value);
        array_adopt(texts, text);
        macros[i] = (foil_option){string_utf8(options->macros->keys->items[i]), string_utf8(text)};
    }
    desc.macros = macros;
    desc.macro_count = (int64_t)count;
    desc.language_version = foil_language_version(options->language_version);
    desc.math_mode = foil_math(options->math_mode);
    desc.math_functions = math_functions(options, NULL) == MTLMathFloatingPointFunctionsFast
                              ? FOIL_FUNCTIONS_FAST
                              : FOIL_FUNCTIONS_PRECISE;
    const foil_status status = compile_source(device, desc, code);
    object_release(texts);
    free(macros);
    return status;
}

static void set_defaults(void *object) {
    ((mtl_compile_options *)object)->math_mode = MTLMathModeFast;
}

static void set_macros(RECEIVER(mtl_compile_options), const ns_dictionary *macros) {
    for (size_t i = 0; macros != NULL && i < macros->keys->count; i++) {
        const ns_string *name = macros->keys->items[i];
        const void *value = macros->values->items[i];
        REQUIRE_KIND(name, ns_string_class);
        REQUIRE(object_is(value, &ns_string_class) || object_is(value, &ns_number_class),
                "the value of %s must be an NSString or an NSNumber", string_utf8(name));
    }
    ns_dictionary *previous = self->macros;
    self->macros = object_clone(macros);
    object_release(previous);
}

static void set_math_mode(RECEIVER(mtl_compile_options), int64_t mode) {
    REQUIRE(mode >= MTLMathModeSafe && mode <= MTLMathModeFast, "%" PRId64 " is not an MTLMathMode",
            mode);
    self->math_mode = mode;
}

static void set_math_functions(RECEIVER(mtl_compile_options), int64_t functions) {
    REQUIRE(functions == MTLMathFloatingPointFunctionsFast ||
                functions == MTLMathFloatingPointFunctionsPrecise,
            "%" PRId64 " is not an MTLMathFloatingPointFunctions", functions);
    self->math_functions = functions;
    self->has_math_functions = true;
}

static bool fast_math_enabled(RECEIVER(mtl_compile_options)) {
    return self->math_mode == MTLMathModeFast;
}

static void set_fast_math_enabled(RECEIVER(mtl_compile_options), bool enabled) {
    self->math_mode = enabled ? MTLMathModeFast : MTLMathModeSafe;
    self->has_math_functions = false;
}

/* Programs read the default to learn the newest version that the system compiles. */
static uint64_t language_version(RECEIVER(mtl_compile_options)) {
    const mtl_device *device = self->language_version == 0 ? MTLCreateSystemDefaultDevice() : NULL;
    if (device == NULL)
        return self->language_version;
    const uint64_t newest = (uint64_t)foil_device_get_info(device->gpu)->language_version;
    return newest / 100 << MAJOR_SHIFT | newest % 100 / 10;
}

static void set_language_version(RECEIVER(mtl_compile_options), uint64_t version) {
    const uint64_t major = version >> MAJOR_SHIFT;
    REQUIRE(major >= 1 && major <= 9 && (version & MINOR_MASK) <= 9,
            "%#" PRIx64 " is not an MTLLanguageVersion", version);
    self->language_version = version;
}

static void set_library_type(RECEIVER(mtl_compile_options), MTLLibraryType type) {
    REQUIRE(type == MTLLibraryTypeExecutable, "this device has no dynamic libraries");
}

class_spec mtl_compile_options_class = {
    .name = "MTLCompileOptions",
    .is_mutable = true,
    .size = sizeof(mtl_compile_options),
    .set_defaults = set_defaults,
};

#include "methods/metal/compile_options.inc"
