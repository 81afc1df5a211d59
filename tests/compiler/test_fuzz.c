/* The token rewrite must end, and stay inside its tokens, whatever it is given. Run this under the
 * sanitizers. The seeds are the language tests, cut and spliced at random. */
#include "conformance/harness/test.h"
#include "emulator/compiler/front/lexer.h"
#include "emulator/compiler/front/repair.h"
#include "emulator/compiler/front/unsupported.h"
#include "support/file.h"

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

static const char *const errors[] = {"incompatible operand types",
                                     "static_cast from '__bf16' to 'half' is not allowed",
                                     "no member named 'xy' in 'vec<'",
                                     "no matching constructor for 'vec<'",
                                     "invalid operands *__",
                                     "const_cast from '__private",
                                     "reference '__global_device' '__global '",
                                     "(aka '"};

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

static bytes input;

static json_t *rewrite_input(job *work, const json_t *request) {
    rewritten source = rewrite(tokens_read(work, sources_from_request(work, request), input), 410);
    omission_list omitted = unsupported_omit_marked(&source);
    const bytes printed = tokens_print(&source.tokens);
    size_t lines = 1;
    for (size_t i = 0; i < printed.size; i++)
        lines += printed.data[i] == '\n';
    text_buffer *said = job_text(work);
    for (int i = 0; i < 8; i++) {
        const size_t line = below(lines);
        text_printf(said, "a:%zu:%zu:{%zu:%zu-%zu:40}{%zu:41-%zu:60}: error: %s\n", line, below(40),
                    line, below(40), line, line, line + below(2), ANY(errors));
    }
    const diagnostic_list messages =
        diagnostics_read(&source.tokens, "a", printed, text_string(said));
    unsupported_omit_failed(&omitted, messages);
    repair_errors(&source, messages);
    diagnostics_format(&source.tokens, messages);
    unsupported_describe(&omitted, job_own_json(work, json_array()));
    tokens_print(&source.tokens);
    return json_object();
}

/* Whether the text got through, rather than being refused with a place. */
static bool survives(const char *text) {
    json_t *request = json_pack("{s:s, s:s, s:b}", "path", "a", "source", "", "isolated", true);
    input = (bytes){text, strlen(text)};
    json_t *reply = job_run(&(front_setup){0}, rewrite_input, request);
    const char *error = json_string_value(json_object_get(reply, "error"));
    const bool is_sound = reply && (!error || strstr(error, ": error: "));
    json_decref(reply);
    json_decref(request);
    REQUIRE_MSG(is_sound, "no proper reply for:\n%s", text);
    return !error;
}

static void fuzz(int rounds) {
    const char *top = getenv("top_srcdir");
    glob_t seeds;
    REQUIRE(glob(test_format("%s/tests/kernels/language/*.metal", top ? top : ".."), 0, NULL,
                 &seeds) == 0);
    int survivors = 0;
    for (int round = 0; round < rounds; round++) {
        text_buffer text = {0};
        char *seed = file_read(seeds.gl_pathv[below(seeds.gl_pathc)], NULL);
        for (const char *line = round % 4 ? seed : ""; *line; line += strcspn(line, "\n") + 1)
            if (!text_starts_with(line + strspn(line, " "), "//"))
                text_append(&text, line, strcspn(line, "\n") + 1);
        free(seed);
        for (size_t edits = 1 + below(12); edits > 0; edits--)
            mutate(&text);
        survivors += survives(text_string(&text));
        text_free(&text);
    }
    globfree(&seeds);
    CHECK_MSG(survivors > rounds / 4, "only %d of %d got past the checks", survivors, rounds);
}

TEST(mutated_sources_are_rewritten_or_refused) {
    fuzz(4000);
}

TEST(a_statement_may_start_with_a_closing_bracket) {
    CHECK(survives("kernel void k() { for (;;) threadgroup int x; }"));
}

FULL_TEST(many_more_mutated_sources) {
    fuzz(100000);
}
