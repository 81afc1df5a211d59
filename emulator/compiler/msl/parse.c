#include "emulator/compiler/msl/parse.h"

#include "emulator/compiler/msl/broken_functions.h"
#include "emulator/compiler/msl/conversions.h"
#include "emulator/compiler/msl/messages.h"
#include "emulator/compiler/msl/prefixes.h"
#include "emulator/compiler/msl/respell.h"
#include "emulator/compiler/msl/standard_library.h"
#include "emulator/compiler/msl/system_headers.h"
#include "support/hash.h"

#include <string.h>

#define PRECOMPILED SYSTEM_DIRECTORY "/precompiled"

static clang_file open_file(void *context, const char *path) {
    sources *all = context;
    if (!text_starts_with(path, SYSTEM_DIRECTORY "/"))
        return sources_open(all, path);
    if (strcmp(path, PRECOMPILED) == 0)
        return standard_library_get(all);
    const char *text =
        system_headers_find(path + strlen(SYSTEM_DIRECTORY "/"), &all->rules.includes_library);
    return (clang_file){text, text ? strlen(text) : 0, hash_bytes(path, strlen(path)), true};
}

static void close_unit(void *source) {
    clang_unit **unit = &((parsed_source *)source)->unit;
    if (*unit)
        clang_close(*unit);
    *unit = NULL;
}

static parsed_source *open_source(sources *all, const char *output) {
    job *work = all->work;
    standard_library_get(all); /* here, where a failure can end the job */
    string_list arguments = standard_library_arguments(all);
    if (all->fast_math)
        string_list_add(work, &arguments, "-D__FAST_MATH__", NULL);
    if (all->describes_variables)
        string_list_add(work, &arguments, "-debug-info-kind=standalone", NULL);
    string_list_add(work, &arguments, "-I", SYSTEM_DIRECTORY, NULL);
    for (size_t i = 0; i < all->include_dirs.count; i++)
        string_list_add(work, &arguments, "-I", all->include_dirs.items[i], NULL);
    for (size_t i = 0; i < all->macros.count; i++)
        string_list_add(work, &arguments, "-D", all->macros.items[i], NULL);
    JOB_PUSH(work, arguments.items, arguments.count, NULL);
    parsed_source *source = job_own(work, JOB_NEW(work, parsed_source, 1), close_unit);
    source->unit = clang_open(&(clang_source){.path = all->path,
                                              .arguments = arguments.items,
                                              .precompiled = PRECOMPILED,
                                              .output = output,
                                              .open_file = open_file,
                                              .context = all});
    return source;
}

static _Noreturn void fail_to_preprocess(const sources *all, const clang_unit *unit) {
    job_fail(all->work, "compile", "%s",
             all->refusal ? all->refusal : messages_format(all->work, unit));
}

static token_list respelled_tokens(sources *all, parsed_source *source) {
    const token_list tokens = tokens_read(all->work, source->unit, all->rules.version, false);
    if (!tokens.first || all->refusal)
        fail_to_preprocess(all, source->unit);
    for (const token *at = tokens.first; at < tokens.end && !source->has_asserts; at++)
        source->has_asserts = at->kind == TOKEN_WORD && token_is(at, "__foil_ignored_assert");
    source->fp_regions = respell(&tokens);
    return tokens;
}

/* NULL data if the source's first tokens do not make a prefix. */
static bytes precompile_prefix(sources *all, const json_t *conversions, size_t length) {
    const char *output = job_memory_file(all->work);
    parsed_source *source = open_source(all, output);
    const token_list tokens = respelled_tokens(all, source);
    conversions_apply(&tokens, conversions);
    tokens_feed(&tokens, tokens.first, tokens.first + length);
    const bool is_made = clang_precompile(source->unit, &all->rules);
    close_unit(source);
    return is_made ? job_read(all->work, output) : (bytes){0};
}

/* Returns how many tokens a prefix stands for. */
static size_t share_prefix(sources *all, prefix_keys keys, clang_unit *unit,
                           const json_t *conversions) {
    const size_t length = prefixes_worth_keeping(keys);
    if (length > 0)
        prefixes_keep(keys, length, precompile_prefix(all, conversions, length));
    return prefixes_load(keys, unit);
}

parsed_source *parse_source(sources *all, json_t *conversions, bool may_share) {
    for (;; may_share = false) {
        parsed_source *source = open_source(all, NULL);
        const token_list tokens = respelled_tokens(all, source);
        const prefix_keys keys = prefixes_keys(all, &tokens, conversions, may_share);
        conversions_apply(&tokens, conversions);
        broken_functions_apply(&tokens, all->broken_functions);
        source->tokens = tokens;
        source->broken_functions = all->broken_functions;
        const size_t skipped = may_share ? share_prefix(all, keys, source->unit, conversions) : 0;
        source->is_shared = may_share && (skipped > 0 || json_array_size(conversions) > 0);
        source->prefix_length = skipped;
        tokens_feed(&tokens, tokens.first + skipped, tokens.end);
        if (clang_parse(source->unit, &all->rules) &&
            (source->program = clang_describe(source->unit))) {
            if (json_object_size(all->broken_functions) == 0)
                prefixes_note(keys, source->program, conversions);
            return source;
        }
        parse_give_up(all->work, source, conversions);
    }
}

/* What other sources left may be the cause, and a prefix hides its tokens. So errors count only in
 * a source that was parsed on its own. */
void parse_give_up(job *work, parsed_source *source, json_t *conversions) {
    if (source->is_shared)
        json_array_clear(conversions);
    const bool may_succeed = source->is_shared || conversions_learn(conversions, source->unit) ||
                             (source->broken_functions &&
                              broken_functions_learn(source->broken_functions, &source->tokens));
    const char *errors = may_succeed ? NULL : messages_format(work, source->unit);
    close_unit(source);
    if (errors)
        job_fail(work, "compile", "%s", errors);
}

const char *parse_preprocess(sources *all) {
    clang_unit *unit = open_source(all, NULL)->unit;
    const char *text = clang_print_preprocessed(unit);
    if (!text || all->refusal)
        fail_to_preprocess(all, unit);
    return text;
}
