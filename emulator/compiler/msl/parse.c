#include "emulator/compiler/msl/parse.h"

#include "emulator/compiler/msl/conversions.h"
#include "emulator/compiler/msl/messages.h"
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
}

static parsed_source *open_source(sources *all) {
    job *work = all->work;
    standard_library_get(all); /* here, where a failure can end the job */
    string_list arguments = standard_library_arguments(all);
    if (all->fast_math)
        string_list_add(work, &arguments, "-D__FAST_MATH__", NULL);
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
                                              .open_file = open_file,
                                              .context = all});
    return source;
}

static _Noreturn void fail_to_preprocess(const sources *all, const clang_unit *unit) {
    job_fail(all->work, "compile", "%s",
             all->refusal ? all->refusal : messages_format(all->work, unit));
}

void parse_give_up(job *work, clang_unit **unit, json_t *conversions) {
    const char *errors =
        conversions_learn(conversions, *unit) ? NULL : messages_format(work, *unit);
    clang_close(*unit);
    *unit = NULL;
    if (errors)
        job_fail(work, "compile", "%s", errors);
}

parsed_source *parse_source(sources *all, json_t *conversions) {
    for (;;) {
        parsed_source *source = open_source(all);
        const token_list tokens = tokens_read(all->work, source->unit, all->rules.version, false);
        if (!tokens.first || all->refusal)
            fail_to_preprocess(all, source->unit);
        source->fp_regions = respell(&tokens);
        conversions_apply(&tokens, conversions);
        tokens_feed(&tokens);
        if (clang_parse(source->unit, &all->rules) &&
            (source->program = clang_describe(source->unit)))
            return source;
        parse_give_up(all->work, &source->unit, conversions);
    }
}

const char *parse_preprocess(sources *all) {
    clang_unit *unit = open_source(all)->unit;
    const char *text = clang_print_preprocessed(unit);
    if (!text || all->refusal)
        fail_to_preprocess(all, unit);
    return text;
}
