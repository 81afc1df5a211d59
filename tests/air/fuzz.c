/* Takes its input as a .metallib. What the reader accepts must lie inside the input, and each
 * function must come back the same from a library of its own. */
#include "support/metallib.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_EXTRACTED = 4 };

static void ensure(bool holds) {
    if (!holds)
        abort();
}

static void extract(arena *memory, const metallib *library, const metallib_function *function) {
    text_buffer alone = {0};
    metallib again;
    metallib_extract(library, function, &alone);
    ensure(metallib_read(memory, alone.data, alone.length, &again) && again.function_count == 1);
    const metallib_function *copy = metallib_find(&again, function->name);
    ensure(copy && copy->constant_count == function->constant_count &&
           copy->module.size == function->module.size &&
           memcmp(copy->module.data, function->module.data, copy->module.size) == 0);
    for (size_t i = 0; i < copy->constant_count; i++)
        ensure(strcmp(copy->constants[i].name, function->constants[i].name) == 0);
    text_free(&alone);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    arena memory = {0};
    metallib library;
    const bool is_read = metallib_read(&memory, (const char *)data, size, &library);
    ensure(is_read ? metallib_is_apples((const char *)data, size) : library.problem != NULL);
    for (size_t i = 0; is_read && i < library.function_count && i < MOST_EXTRACTED; i++)
        extract(&memory, &library, &library.functions[i]);
    arena_release(&memory);
    return 0;
}
