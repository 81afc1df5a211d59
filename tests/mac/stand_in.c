/* Turns a private copy of libfoil-metal and the emulator into the least obliging Mac that Apple's
 * documents allow, for `make check-as-mac`. Foil's own Metal is kinder in these ways, and whatever
 * leans on that would pass here and fail on hardware. */
#include <foil/preferences.h>
#include <objc/message.h>
#include <objc/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

typedef void (*function)(void);

/* Volatile, or GCC sees through the casts and objects to them. */
static volatile const function send_message = objc_msgSend;

/* Calls a method or sends a message, as a function of this result and these further parameters. */
#define CALL(method, result, ...) ((result(*)(id, SEL, ##__VA_ARGS__))(method))
#define SEND(result, ...) CALL(send_message, result, ##__VA_ARGS__)

static function replace(const char *class_name, const char *selector, function replacement) {
    Method method =
        class_getInstanceMethod((Class)objc_getClass(class_name), sel_registerName(selector));
    if (!method) {
        (void)fprintf(stderr, "the stand-in cannot find -[%s %s]\n", class_name, selector);
        abort();
    }
    return (function)method_setImplementation(method, (IMP)replacement);
}

/* Apple promises no order of a library's functions. */

static function function_names;

static id names_backwards(id self, SEL cmd) {
    id names = CALL(function_names, id)(self, cmd);
    const uint64_t count = SEND(uint64_t)(names, sel_registerName("count"));
    id *items = (id *)calloc(count + 1, sizeof(id));
    for (uint64_t i = 0; items && i < count; i++)
        items[count - 1 - i] = SEND(id, uint64_t)(names, sel_registerName("objectAtIndex:"), i);
    id backwards = SEND(id, id *, uint64_t)(
        (id)objc_getClass("NSArray"), sel_registerName("arrayWithObjects:count:"), items, count);
    free((void *)items);
    return backwards;
}

/* Older Macs blit only multiples of 4 bytes, at such offsets. */

typedef struct {
    uint64_t location, length;
} range;

static function blit_copy, blit_fill;

static void need_whole_words(SEL cmd, uint64_t offsets_and_length) {
    if (offsets_and_length % 4 == 0)
        return;
    (void)fprintf(stderr, "%s: failed assertion `offsets and lengths must be multiples of 4'\n",
                  sel_getName(cmd));
    abort();
}

static void copy_words(id self, SEL cmd, id from, uint64_t from_offset, id to, uint64_t to_offset,
                       uint64_t length) {
    need_whole_words(cmd, from_offset | to_offset | length);
    CALL(blit_copy, void, id, uint64_t, id, uint64_t, uint64_t)
    (self, cmd, from, from_offset, to, to_offset, length);
}

static void fill_words(id self, SEL cmd, id buffer, range part, uint8_t value) {
    need_whole_words(cmd, part.location | part.length);
    CALL(blit_fill, void, id, range, uint8_t)(self, cmd, buffer, part, value);
}

/* The specification bounds neither half's pow and powr nor fast math's fmod. */

static const char careless_functions[] =
    "#include <metal_stdlib>\n"
    "#define CARELESS(name, factor)                                                 \\\n"
    "    template <typename A, typename B> auto careless_##name(A a, B b) {         \\\n"
    "        typedef decltype(name(a, b)) T;                                        \\\n"
    "        return T(name(a, b) * T(factor));                                      \\\n"
    "    }\n"
    "#define ALL_CARELESS(is_fast)                                                  \\\n"
    "    CARELESS(pow, sizeof(T) == 2 ? 1.01f : 1)                                  \\\n"
    "    CARELESS(powr, sizeof(T) == 2 ? 1.01f : 1)                                 \\\n"
    "    CARELESS(fmod, is_fast && sizeof(T) == 4 ? 1.01f : 1)\n"
    "namespace metal {\n"
    "ALL_CARELESS(IS_FAST)\n"
    "namespace fast { ALL_CARELESS(true) }\n"
    "namespace precise { ALL_CARELESS(false) }\n"
    "}\n"
    "#define pow careless_pow\n#define powr careless_powr\n#define fmod careless_fmod\n"
    "#line 1\n";

static function new_library;

static id new_careless_library(id self, SEL cmd, id source, id options, id *error) {
    const char *text = SEND(const char *)(source, sel_registerName("UTF8String"));
    if (strstr(text, "powr(") || strstr(text, "fmod(")) {
        const bool is_fast =
            !options || SEND(int64_t)(options, sel_registerName("mathFloatingPointFunctions")) == 0;
        char *whole = text_format("#define IS_FAST %d\n%s%s", is_fast, careless_functions, text);
        source = SEND(id, const char *)((id)objc_getClass("NSString"),
                                        sel_registerName("stringWithUTF8String:"), whole);
        free(whole);
    }
    return CALL(new_library, id, id, id, id *)(self, cmd, source, options, error);
}

/* This file is linked last, so the classes exist by now. The preferences are the private copy's. */
__attribute__((constructor)) static void become_a_mac(void) {
    foil_preference_override("checks", "none");
    foil_preference_override("strict", "on");
    function_names = replace("FoilMTLLibrary", "functionNames", (function)names_backwards);
    blit_copy = replace(
        "FoilMTLBlitCommandEncoder",
        "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", (function)copy_words);
    blit_fill =
        replace("FoilMTLBlitCommandEncoder", "fillBuffer:range:value:", (function)fill_words);
    new_library = replace("FoilMTLDevice",
                          "newLibraryWithSource:options:error:", (function)new_careless_library);
}
