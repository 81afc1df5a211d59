#include "emulator/compiler/front/compile.h"

static const char extensions[] =
    "-cl-ext=-all,+cl_khr_fp16,+cl_khr_fp64,+__opencl_c_fp64,+__opencl_c_generic_address_space,"
    "+__opencl_c_program_scope_global_variables,+__cl_clang_function_pointers,"
    "+__cl_clang_bitfields";

/* The fake map keeps the address spaces apart in the bitcode: 0 stack, 1 constant, 2 literals,
 * 3 threadgroup, 4 thread pointers, 5 device. */
static const char *const flags[] = {
    "-cl-std=clc++2021",
    extensions,
    "-ffake-address-space-map",
    "-fdeclspec",
    "-undef",
    "-O0",
    "-disable-O0-optnone",
    "-disable-llvm-passes",
    "-disable-llvm-verifier",
    "-ffp-contract=on",
    "-fbfloat16-excess-precision=none",
    "-ftrivial-auto-var-init=pattern",
    "-fno-finite-loops",
    "-fno-strict-float-cast-overflow",
    "-fno-threadsafe-statics",
    "-fno-rtti",
    "-debug-info-kind=standalone",
    "-fdebug-compilation-dir=.",
    "-fno-diagnostics-use-presumed-location",
    "-fdiagnostics-print-source-range-info",
    "-fno-elide-type",
    "-fno-spell-checking",
    "-ftemplate-backtrace-limit=0",
    "-Wno-c++11-narrowing",
    "-Wno-duplicate-decl-specifier",
    "-Wno-gnu-line-marker",
    "-Wno-gcc-compat",
    "-Wno-c99-designator",
    "-Wno-undefined-internal",
    "-Wno-unknown-warning-option",
    "-Werror=return-type",
};

static clang_process *start(job *work, const char *input, const string_list *arguments) {
    string_list all = {0};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        string_list_add(work, &all, flags[i], NULL);
    for (size_t i = 0; i < arguments->count; i++)
        string_list_add(work, &all, arguments->items[i], NULL);
    string_list_add(work, &all, "-x", "clcpp", input, NULL);
    return clang_start(work, job_scratch(work, ""), &all);
}

static bool read_result(clang_result result, token_list *tokens, const char *name, bytes printed,
                        diagnostic_list *messages) {
    *messages = diagnostics_read(tokens, name, printed, result.messages);
    bool has_error = false;
    for (size_t i = 0; i < messages->count; i++)
        has_error |= messages->items[i].level == DIAGNOSTIC_ERROR;
    if (!result.succeeded && !has_error)
        diagnostics_fail_with(tokens->work, "", result.messages);
    return result.succeeded;
}

bool compile_as_file(token_list *tokens, const char *name, const string_list *arguments,
                     diagnostic_list *messages) {
    job *work = tokens->work;
    const bytes printed = tokens_print(tokens);
    job_write(work, job_scratch(work, name), printed);
    const clang_result result = clang_finish(start(work, name, arguments), (bytes){0});
    return read_result(result, tokens, name, printed, messages);
}

clang_process *compile_start(job *work, const string_list *arguments) {
    return start(work, "-", arguments);
}

bool compile_finish(clang_process *clang, token_list *tokens, diagnostic_list *messages) {
    const bytes printed = tokens_print(tokens);
    return read_result(clang_finish(clang, printed), tokens, "<stdin>", printed, messages);
}
