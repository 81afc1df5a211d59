/* foil-mslc: serves the requests of protocol.md, or makes them from a command line. */
#include "emulator/compiler/driver/asserts.h"
#include "emulator/compiler/driver/ir_command.h"
#include "emulator/compiler/driver/library.h"
#include "emulator/compiler/driver/library_file.h"
#include "emulator/compiler/driver/outline.h"
#include "emulator/compiler/driver/server.h"
#include "support/json.h"
#include "support/metallib.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: foil-mslc --serve --data DIR [--cache DIR]\n"
    "       foil-mslc --data DIR [--cache DIR] [-I DIR] [-D NAME[=VALUE]] [--std NUMBER] FILE\n"
    "                 --emit preprocessed|bitcode|reflection\n"
    "       foil-mslc ... FILE --kernel NAME [--constant INDEX=HEX] [--variant JSON]\n"
    "                 --emit source|program|reflection\n" IR_COMMAND_USAGE;

enum { EXIT_USAGE = 2 };

static json_t *answer(job *work, const json_t *request) {
    const char *kind = json_string_value(json_object_get(request, "request"));
    if (kind && strcmp(kind, "library") == 0)
        return library_compile(work, request);
    if (kind && strcmp(kind, "preprocess") == 0)
        return library_preprocess(work, request);
    if (kind && strcmp(kind, "pipeline") == 0)
        return asserts_build_pipeline(work, request);
    if (kind && strcmp(kind, "outline") == 0)
        return outline_library(work, request);
    job_fail(
        work, "request",
        "expected a JSON object whose \"request\" is library, preprocess, pipeline or outline");
}

/* False unless the request's file is from Apple's compiler. */
static bool add_metallib(job *work, json_t *request) {
    const char *kernel = json_string_value(json_object_get(request, "kernel"));
    const char *path = job_required(work, request, "path");
    if (!kernel || !text_ends_with(path, ".metallib"))
        return false;
    const bytes file = job_read(work, path);
    text_buffer *alone = job_text(work);
    if (!metallib_extract_from(file.data, file.size, kernel, alone))
        job_fail(work, "request", "cannot read the kernel '%s' from '%s'", kernel, path);
    json_object_set_new(request, "metallib", json_from_bytes(alone->data, alone->length));
    return true;
}

/* `options` has the keys of both requests, and "emit". */
static json_t *emit(job *work, const json_t *options) {
    const char *stage = json_string_value(json_object_get(options, "emit"));
    if (strcmp(stage, "preprocessed") == 0) {
        const json_t *reply = job_own_json(work, library_preprocess(work, options));
        fputs(job_bytes_from_json(work, json_object_get(reply, "text")).data, stdout);
        return json_object();
    }
    const char *path = job_memory_file(work);
    json_t *request = job_own_json(work, json_deep_copy(options));
    json_object_update_new(request, json_pack("{s:s, s:s, s:b}", "output", path, "library", path,
                                              "check_all", !json_object_get(request, "kernel")));
    json_t *reply =
        add_metallib(work, request) ? NULL : job_own_json(work, library_compile(work, request));
    if (reply && strcmp(stage, "bitcode") == 0) {
        const bytes result = library_file_load(work, path)->bitcode;
        fwrite(result.data, 1, result.size, stdout);
        return json_object();
    }
    if (json_object_get(request, "kernel")) {
        if (strcmp(stage, "reflection") != 0 && !json_object_get(request, "variant"))
            json_object_set_new(request, "variant", json_object());
        reply = job_own_json(work, asserts_build_pipeline(work, request));
    }
    const json_t *result = json_object_get(reply, stage);
    if (!result)
        job_fail(work, "request", "%s", usage);
    puts(json_is_string(result) ? json_string_value(result)
                                : job_own_string(work, json_dumps(result, JSON_INDENT(1))));
    return json_object();
}

static int run_by_hand(job_setup *setup, const json_t *options) {
    json_t *reply = job_run(setup, emit, options);
    const char *error =
        reply ? json_string_value(json_object_get(reply, "error")) : "out of memory";
    if (error)
        fprintf(stderr, "%s\n", error);
    json_decref(reply);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool add_to_variant(json_t *request, json_t *keys) {
    json_object_update_missing_new(request, json_pack("{s:{}}", "variant"));
    return json_object_update_new(json_object_get(request, "variant"), keys) == 0;
}

static bool read_option(int letter, char *argument, json_t *request) {
    char *value = letter == 'D' || letter == 'n' ? strchr(argument, '=') : NULL;
    if (value)
        *value++ = '\0';
    switch (letter) {
    case 'I':
        return !json_array_append_new(json_object_get(request, "include_dirs"),
                                      json_from_text(argument));
    case 'D':
        return !json_array_append_new(
            json_object_get(request, "macros"),
            json_pack("{s:s, s:s}", "name", argument, "value", value ? value : "1"));
    case 'n':
        return !json_array_append_new(
            json_object_get(request, "constants"),
            json_pack("{s:i, s:s}", "index", (int)strtol(argument, NULL, 10), "hex", value));
    case 'l':
        return !json_object_set_new(request, "language_version",
                                    json_integer(strtol(argument, NULL, 10)));
    case 'v': return add_to_variant(request, json_loads(argument, 0, NULL));
    case 'V': return add_to_variant(request, json_pack("{s:b}", "verify", true));
    case 'A':
        return ir_command_check_dumps(argument) &&
               add_to_variant(request, json_pack("{s:s}", "dump_after", argument));
    case 'k': return !json_object_set_new(request, "kernel", json_string(argument));
    case 'e': return !json_object_set_new(request, "emit", json_string(argument));
    default: return false;
    }
}

static bool read_options(int argc, char **argv, job_setup *setup, json_t *request, bool *serves) {
    static const struct option options[] = {{"serve", no_argument, NULL, 's'},
                                            {"data", required_argument, NULL, 'd'},
                                            {"cache", required_argument, NULL, 'c'},
                                            {"emit", required_argument, NULL, 'e'},
                                            {"kernel", required_argument, NULL, 'k'},
                                            {"constant", required_argument, NULL, 'n'},
                                            {"variant", required_argument, NULL, 'v'},
                                            {"verify", no_argument, NULL, 'V'},
                                            {"dump-after", required_argument, NULL, 'A'},
                                            {"std", required_argument, NULL, 'l'},
                                            {0}};
    for (int letter; (letter = getopt_long(argc, argv, "I:D:", options, NULL)) != -1;)
        if (letter == 's')
            *serves = true;
        else if (letter == 'd')
            setup->data = optarg;
        else if (letter == 'c')
            setup->cache = optarg;
        else if (!read_option(letter, optarg, request))
            return false;
    if (*serves)
        return setup->data && optind == argc;
    return setup->data && optind + 1 == argc && json_object_get(request, "emit") &&
           json_object_set_new(request, "path", json_from_text(argv[optind])) == 0;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--ir") == 0)
        return ir_command_main(argc, argv);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    job_setup setup = {0};
    json_t *request = json_pack("{s:[], s:[], s:[]}", "include_dirs", "macros", "constants");
    int status = EXIT_USAGE;
    bool serves = false;
    if (read_options(argc, argv, &setup, request, &serves))
        status = serves ? server_run(&setup, answer) : run_by_hand(&setup, request);
    else
        fputs(usage, stderr);
    json_decref(request);
    return status;
}
