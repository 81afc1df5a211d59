#include "emulator/compiler/front/library.h"

#include "emulator/compiler/front/check_module.h"
#include "emulator/compiler/front/clang.h"
#include "emulator/compiler/front/compile.h"
#include "emulator/compiler/front/lexer.h"
#include "emulator/compiler/front/library_file.h"
#include "emulator/compiler/front/module.h"
#include "emulator/compiler/front/preprocess.h"
#include "emulator/compiler/front/reflect.h"
#include "emulator/compiler/front/repair.h"
#include "emulator/compiler/front/standard_library.h"

#include "emulator/compiler/front/unsupported.h"
#include "support/json.h"

typedef struct {
    string_list arguments;
    clang_process *clang;
} compilation;

static compilation start(job *work, const char *header, const char *warning) {
    string_list arguments = {0};
    string_list_add(work, &arguments, "-include-pch", header, "-fno-validate-pch", warning,
                    "-Wno-implicit-int-float-conversion", "-emit-llvm-bc", "-o", "library.bc",
                    NULL);
    return (compilation){arguments, compile_start(work, &arguments)};
}

static bool compile(compilation started, omission_list *omitted, diagnostic_list *messages) {
    rewritten *source = omitted->source;
    job *work = source->tokens.work;
    while (!compile_finish(started.clang, &source->tokens, messages)) {
        const bool has_omitted = unsupported_omit_failed(omitted, *messages);
        if (!repair_errors(source, *messages) && !has_omitted)
            break;
        started.clang = compile_start(work, &started.arguments);
    }
    return repair_levels(work, messages);
}

static json_t *pick_keys(const json_t *objects, const char *const *keys) {
    json_t *list = json_array();
    size_t i = 0;
    json_t *object = NULL;
    json_array_foreach(objects, i, object) {
        json_t *picked = json_object();
        for (const char *const *key = keys; *key; key++)
            json_object_set(picked, *key, json_object_get(object, *key));
        json_array_append_new(list, picked);
    }
    return list;
}

static json_t *paths_to_json(string_list paths) {
    json_t *list = json_array();
    for (size_t i = 0; i < paths.count; i++)
        json_array_append_new(list, job_bytes_to_json(paths.items[i]));
    return list;
}

static json_t *make_reply(const json_t *contents, const preprocessed *text, const char *warnings) {
    static const char *const kernel_keys[] = {"name", "unsupported", NULL};
    static const char *const constant_keys[] = {"name", "index", "scalar", "components", NULL};
    return json_pack("{s:{s:o, s:o, s:o, s:o}, s:o, s:o}", "reflection", "kernels",
                     pick_keys(json_object_get(contents, "kernels"), kernel_keys), "constants",
                     pick_keys(json_object_get(contents, "constants"), constant_keys), "includes",
                     paths_to_json(text->included), "warnings", json_readable(warnings), "read",
                     paths_to_json(text->read), "missed", paths_to_json(text->missed));
}

json_t *library_compile(job *work, const json_t *request) {
    const char *output = job_bytes_from_json(work, json_object_get(request, "output")).data;
    if (!output)
        job_fail(work, "request", "the request lacks \"output\"");
    sources *files = sources_from_request(work, request);
    const standard_library standard = standard_library_get(files);
    /* Loading clang takes about as long as a small source takes to preprocess. */
    const compilation started = start(work, standard.header, "-Wimplicit-float-conversion");
    const preprocessed text = preprocess(files, standard.macros);
    rewritten source = rewrite(tokens_read(work, files, text.text), files->version);
    omission_list omitted = unsupported_omit_marked(&source);
    diagnostic_list messages;
    const bool compiled = compile(started, &omitted, &messages);
    if (json_is_true(json_object_get(request, "rewritten"))) {
        job_write(work, output, tokens_print(&source.tokens));
        return json_object();
    }
    const char *said = diagnostics_format(&source.tokens, messages);
    said = JOB_FORMAT(work, "%s%s%s", text.warnings, *text.warnings && *said ? "\n" : "", said);
    if (!compiled)
        job_fail(work, "compile", "%s", said);

    bytes bitcode = job_read(work, job_scratch(work, "library.bc"));
    LLVMModuleRef module = module_read(bitcode, false);
    /* clang 18 and 19 write a conversion that LLVM lacks where half meets bfloat. */
    if (!module &&
        !compile(start(work, standard.header, "-Wdouble-promotion"), &omitted, &messages))
        job_fail(work, "compile", "%s", diagnostics_format(&source.tokens, messages));
    if (!module)
        job_fail(work, "environment", "LLVM %s cannot read what clang ('%s') writes",
                 FOIL_LLVM_VERSION, clang_program());
    job_own(work, module, module_release);
    json_t *contents = reflect_library(&source, module);

    check_module(&source, module);
    unsupported_describe(&omitted, json_object_get(contents, "kernels"));
    json_object_set_new(contents, "contract", json_boolean(files->fast_math));
    json_object_set(contents, "fp_regions", source.fp_regions);
    library_file_write(work, output, contents, bitcode);
    return make_reply(contents, &text, said);
}

json_t *library_preprocess(job *work, const json_t *request) {
    sources *files = sources_from_request(work, request);
    const bytes text = preprocess(files, standard_library_get(files).macros).text;
    return json_pack("{so}", "text", json_from_bytes(text.data, text.size));
}
