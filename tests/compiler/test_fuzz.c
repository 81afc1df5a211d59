/* The front end must end, stay inside its tokens, and place its errors, whatever it is given. Run
 * this under the sanitizers. The seeds are the language tests, cut and spliced at random. */
#include "conformance/harness/release.h"
#include "conformance/harness/test.h"
#include "support/file.h"
#include "support/text.h"

#include <foil/foil.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const char *const pieces[] = {"device ",
                                     "constant ",
                                     "threadgroup ",
                                     "thread ",
                                     "kernel ",
                                     "template ",
                                     "typename T",
                                     "<",
                                     ">",
                                     "[[",
                                     "]]",
                                     "[[buffer(0)]]",
                                     "[[kernel]]",
                                     "[[host_name(\"a\")]]",
                                     "[[function_constant(0)]]",
                                     "[[function_constant]]",
                                     "[[vertex]]",
                                     "[[stage_in]]",
                                     "[[]]",
                                     "[[,]]",
                                     "()",
                                     "{}",
                                     "[]",
                                     "(*)",
                                     "(T &)",
                                     "const_cast",
                                     "typedef ",
                                     "\"a\"",
                                     ";",
                                     ",",
                                     ":",
                                     "::",
                                     "?",
                                     "=",
                                     "&",
                                     "*",
                                     ".",
                                     "->",
                                     ".xy",
                                     ".wzyx.yx",
                                     "operator",
                                     "struct ",
                                     "namespace ",
                                     "decltype",
                                     "alignas",
                                     "default",
                                     "const ",
                                     "static ",
                                     "coherent",
                                     "float4",
                                     "texture2d",
                                     "1.",
                                     "1e",
                                     "0x",
                                     "1.bf",
                                     "\"",
                                     "'",
                                     "R\"",
                                     "\\",
                                     "\n",
                                     "\n# 3 \"a\" 1\n",
                                     "\n# 9 \"",
                                     "\xff",
                                     "\n#pragma METAL fp contract(off)\n",
                                     "\n#pragma"};

static uint64_t state = 1;

static size_t below(size_t limit) {
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

#define ANY(list) ((list)[below(sizeof(list) / sizeof *(list))])

static void mutate(text_buffer *text) {
    text_buffer next = {0};
    const char *old = text_string(text);
    const size_t at = below(text->length + 1);
    const size_t from = below(text->length + 1);
    const char *rest = old + at;
    text_append(&next, old, at);
    switch (below(4)) {
    case 0: rest += strcspn(rest, "()[]{}") * below(2); break;
    case 1: rest += strcspn(rest, " ()[]{}"); /* falls through */
    case 2: text_puts(&next, ANY(pieces)); break;
    default: text_append(&next, old + from, strcspn(old + from, "()[]{}"));
    }
    text_puts(&next, rest);
    text_free(text);
    *text = next;
}

/* Whether the text compiled, rather than being refused with a place. */
static bool survives(foil_device *device, const char *text) {
    foil_library *library = NULL;
    const foil_library_desc desc = {.source = text, .path = "a", .isolated = true};
    const foil_status status = foil_library_create(device, &desc, &library);
    foil_library_release(library);
    REQUIRE_MSG(status == FOIL_OK ||
                    (status == FOIL_ERROR_COMPILE && strstr(foil_last_error(), ": error: ")),
                "%s\nfor:\n%s", foil_last_error(), text);
    return status == FOIL_OK;
}

static foil_device *open_emulator(void) {
    foil_device *device = NULL;
    REQUIRE(foil_device_open(&(foil_device_desc){.backend = "emulator"}, &device) == FOIL_OK);
    return test_defer(test_close_device, device);
}

static void fuzz(int rounds) {
    const char *top = getenv("top_srcdir");
    glob_t seeds;
    REQUIRE(glob(test_format("%s/tests/kernels/language/*.metal", top ? top : ".."), 0, NULL,
                 &seeds) == 0);
    foil_device *device = open_emulator();
    int survivors = 0;
    for (int round = 0; round < rounds; round++) {
        text_buffer text = {0};
        char *seed = file_read(seeds.gl_pathv[below(seeds.gl_pathc)], NULL);
        for (const char *line = round % 4 ? seed : ""; *line; line += strcspn(line, "\n") + 1)
            if (!text_starts_with(line + strspn(line, " "), "//"))
                text_append(&text, line, strcspn(line, "\n") + 1);
        free(seed);
        for (size_t edits = 1 + below(4); edits > 0; edits--)
            mutate(&text);
        survivors += survives(device, text_string(&text));
        text_free(&text);
    }
    globfree(&seeds);
    CHECK_MSG(survivors > 0 && survivors < rounds, "%d of %d compiled", survivors, rounds);
}

TEST(mutated_sources_compile_or_are_refused) {
    fuzz(150);
}

FULL_TEST(many_more_mutated_sources) {
    fuzz(10000);
}
