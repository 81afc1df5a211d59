/* MTLCompileOptions. */
#include "emulator/framework/metal/programs.h"

#include <stdlib.h>

enum { MATH_SAFE = 0, MATH_RELAXED = 1, MATH_FAST = 2 };
enum { FUNCTIONS_FAST = 0, FUNCTIONS_PRECISE = 1 };
enum { MAJOR_SHIFT = 16, MINOR_MASK = 0xffff };

struct mtl_compile_options {
    ns_object base;
    ns_dictionary *macros;
    int64_t math_mode, math_functions;
    uint64_t language_version; /* 0 until it is set */
    /* Kept for their getters: none changes what a kernel computes. */
    int64_t optimization_level;
    bool preserve_invariance, enable_logging;
};

static int foil_language_version(uint64_t version) {
    return FOIL_MSL((int)(version >> MAJOR_SHIFT), (int)(version & MINOR_MASK));
}

static foil_math_mode foil_math(int64_t mode) {
    if (mode == MATH_FAST)
        return FOIL_MATH_FAST;
    return mode == MATH_RELAXED ? FOIL_MATH_RELAXED : FOIL_MATH_SAFE;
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
    desc.math_functions =
        options->math_functions == FUNCTIONS_FAST ? FOIL_FUNCTIONS_FAST : FOIL_FUNCTIONS_PRECISE;
    const foil_status status = compile_source(device, desc, code);
    object_release(texts);
    free(macros);
    return status;
}

static void set_defaults(void *object) {
    ((mtl_compile_options *)object)->math_mode = MATH_FAST;
}

static void set_macros(RECEIVER(mtl_compile_options), const ns_dictionary *macros) {
    REQUIRE_KIND_OR_NIL(macros, ns_dictionary_class);
    for (size_t i = 0; macros != NULL && i < macros->keys->count; i++) {
        const ns_string *name = macros->keys->items[i];
        const void *value = macros->values->items[i];
        REQUIRE_KIND(name, ns_string_class);
        REQUIRE(object_is(value, &ns_string_class) || object_is(value, &ns_number_class),
                "the value of %s must be an NSString or an NSNumber", string_utf8(name));
    }
    ns_dictionary *previous = self->macros;
    self->macros = object_retain(macros);
    object_release(previous);
}

static void set_math_mode(RECEIVER(mtl_compile_options), int64_t mode) {
    REQUIRE(mode >= MATH_SAFE && mode <= MATH_FAST, "%" PRId64 " is not an MTLMathMode", mode);
    self->math_mode = mode;
}

static void set_math_functions(RECEIVER(mtl_compile_options), int64_t functions) {
    REQUIRE(functions == FUNCTIONS_FAST || functions == FUNCTIONS_PRECISE,
            "%" PRId64 " is not an MTLMathFloatingPointFunctions", functions);
    self->math_functions = functions;
}

static bool fast_math_enabled(RECEIVER(mtl_compile_options)) {
    return self->math_mode == MATH_FAST;
}

static void set_fast_math_enabled(RECEIVER(mtl_compile_options), unsigned char enabled) {
    self->math_mode = enabled ? MATH_FAST : MATH_SAFE;
    self->math_functions = enabled ? FUNCTIONS_FAST : FUNCTIONS_PRECISE;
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

static int64_t library_type(RECEIVER(mtl_compile_options)) {
    return 0;
}

static void set_library_type(RECEIVER(mtl_compile_options), int64_t type) {
    REQUIRE(type == 0, "this device has no dynamic libraries");
}

class_spec mtl_compile_options_class = {
    .name = "MTLCompileOptions",
    .is_mutable = true,
    .size = sizeof(mtl_compile_options),
    .set_defaults = set_defaults,
    .methods =
        (const method_spec[]){
            METHOD("setPreprocessorMacros:", "v@:@", set_macros),
            METHOD("setMathMode:", "v@:q", set_math_mode),
            METHOD("setMathFloatingPointFunctions:", "v@:q", set_math_functions),
            METHOD("fastMathEnabled", "B@:", fast_math_enabled),
            METHOD("setFastMathEnabled:", "v@:B", set_fast_math_enabled),
            METHOD("languageVersion", "Q@:", language_version),
            METHOD("setLanguageVersion:", "v@:Q", set_language_version),
            METHOD("libraryType", "q@:", library_type),
            METHOD("setLibraryType:", "v@:q", set_library_type),
            {0},
        },
    .properties =
        (const property_spec[]){
            READONLY("preprocessorMacros", mtl_compile_options, macros),
            READONLY("mathMode", mtl_compile_options, math_mode),
            READONLY("mathFloatingPointFunctions", mtl_compile_options, math_functions),
            PROPERTY("optimizationLevel", "setOptimizationLevel:", mtl_compile_options,
                     optimization_level),
            PROPERTY("preserveInvariance", "setPreserveInvariance:", mtl_compile_options,
                     preserve_invariance),
            PROPERTY("enableLogging", "setEnableLogging:", mtl_compile_options, enable_logging),
            {0},
        },
};
