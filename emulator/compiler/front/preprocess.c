#include "emulator/compiler/front/preprocess.h"

#include "emulator/compiler/front/clang.h"
#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/system_headers.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

#define MACROS_FILE SYSTEM_DIRECTORY "/macros"

bool preprocess_read_marker(job *work, const char *start, line_marker *marker) {
    if (start[0] != '#' || start[1] != ' ' || start[2] < '0' || start[2] > '9')
        return false;
    char *at = NULL;
    const long line = strtol(start + 2, &at, 10);
    if (!text_starts_with(at, " \""))
        return false;
    char *name = JOB_NEW(work, char, strcspn(at, "\n"));
    *marker = (line_marker){.file = name, .line = line < INT32_MAX / 2 ? (int)line : 1};
    for (at += 2; *at && *at != '"' && *at != '\n'; at++) {
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            *name++ = (char)(((at[1] - '0') << 6) | ((at[2] - '0') << 3) | (at[3] - '0'));
            at += 3;
        } else if (*at == '\\' && at[1] && at[1] != '\n') {
            at++;
            *name++ = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
        } else {
            *name++ = *at;
        }
    }
    while (text_starts_with(marker->file, "./"))
        marker->file += 2;
    marker->enters = text_starts_with(at, "\" 1");
    marker->returns = text_starts_with(at, "\" 2");
    return true;
}

string_list preprocess_arguments(const sources *all) {
    job *work = all->work;
    string_list arguments = {0};
    string_list_add(work, &arguments, "-E", "-x", "c++",
                    all->version >= 400 ? "-std=c++17" : "-std=c++14", "-U__NVPTX__", "-U__PTX__",
                    "-U__CUDA_ARCH__", "-D__METAL_MACOS__",
                    JOB_FORMAT(work, "-D__METAL_VERSION__=%d", all->version), NULL);
    if (all->version >= 300)
        string_list_add(work, &arguments, "-D__METAL__", NULL);
    if (all->version >= 310)
        string_list_add(work, &arguments, "-D__HAVE_BFLOAT__", NULL);
    if (all->fast_functions)
        string_list_add(work, &arguments, "-D__METAL_MATH_FP32_FUNCTIONS_FAST__", NULL);
    return arguments;
}

typedef struct {
    sources *all;
    preprocessed result;
    bool found_replacement; /* a file that clang has read from the disk needs decoding */
} search;

static void add_once(job *work, string_list *list, const char *path) {
    if (!string_list_has(list, path))
        string_list_add(work, list, path, NULL);
}

static void note_probes(search *state, const char *path, bytes text);

static bool try_path(search *state, const char *directory, const char *name) {
    job *work = state->all->work;
    const char *path = job_own_string(work, path_join(directory, name));
    while (text_starts_with(path, "./"))
        path += 2;
    const source_file *known = state->all->files;
    const source_file *file = sources_find(state->all, path);
    state->found_replacement |= file->replaced && known != state->all->files;
    if (!file->given && !state->all->isolated)
        add_once(work, file->text.data ? &state->result.read : &state->result.missed, path);
    if (file->text.data && !text_starts_with(path, SYSTEM_DIRECTORY) &&
        !string_list_has(&state->result.included, path)) {
        string_list_add(work, &state->result.included, path, NULL);
        note_probes(state, path, file->text);
    }
    return file->text.data;
}

/* Repeats clang's search for the "name" or <name> at `spelling`. */
static void note_search(search *state, const char *includer, const char *spelling) {
    job *work = state->all->work;
    const bool quoted = *spelling == '"';
    if (!quoted && *spelling != '<')
        return;
    const int length = (int)strcspn(spelling + 1, quoted ? "\"\n" : ">\n");
    const char *name = JOB_FORMAT(work, "%.*s", length, spelling + 1);
    if ((quoted || *name == '/') &&
        try_path(state, job_own_string(work, path_directory(includer)), name))
        return;
    if (!quoted && system_headers_have(name))
        return;
    const string_list *directories = &state->all->include_dirs;
    for (size_t i = 0; i < directories->count; i++)
        if (try_path(state, directories->items[i], name))
            return;
}

/* What __has_include asks leaves no trace in the output. */
static void note_probes(search *state, const char *path, bytes text) {
    for (const char *at = text.data; (at = strstr(at, "__has_include"));) {
        at += strlen("__has_include");
        note_search(state, path, at + strspn(at, " \t("));
    }
}

static void note_includes(search *state, const char *output) {
    job *work = state->all->work;
    string_list open_files = {0};
    string_list_add(work, &open_files, state->all->path, NULL);
    for (const char *line = output; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        const char *includer = open_files.items[open_files.count - 1];
        line_marker marker;
        if (preprocess_read_marker(work, line, &marker)) {
            if (marker.enters)
                string_list_add(work, &open_files, marker.file, NULL);
            open_files.count -= marker.returns && open_files.count > 1;
        } else if ((text_starts_with(line, "#include") || text_starts_with(line, "#import")) &&
                   !text_starts_with(includer, SYSTEM_DIRECTORY)) {
            note_search(state, includer, line + strcspn(line, "\"<\n"));
        }
    }
}

static clang_result run(sources *all) {
    job *work = all->work;
    string_list arguments = preprocess_arguments(all);
    string_list_add(work, &arguments, "-dI", "-ivfsoverlay", sources_overlay(all), "-include",
                    MACROS_FILE, "-I", SYSTEM_DIRECTORY, "-ferror-limit", "20",
                    "-Wno-pragma-once-outside-header", NULL);
    for (size_t i = 0; i < all->include_dirs.count; i++)
        string_list_add(work, &arguments, "-I", all->include_dirs.items[i], NULL);
    for (size_t i = 0; i < all->macros.count; i++)
        string_list_add(work, &arguments, "-D", all->macros.items[i], NULL);
    const bool is_like_option = *all->path == '-' || *all->path == '@';
    string_list_add(work, &arguments,
                    JOB_FORMAT(work, "%s%s", is_like_option ? "./" : "", all->path), NULL);
    return clang_run(work, all->directory, &arguments);
}

preprocessed preprocess(sources *all, bytes macros) {
    sources_give(all, MACROS_FILE, macros);
    system_headers_give(all);
    search state = {.all = all};
    const source_file *main_file = sources_find(all, all->path);
    if (!main_file->given)
        string_list_add(all->work, &state.result.read, all->path, NULL);
    note_probes(&state, all->path, main_file->text);
    clang_result result;
    do {
        state.found_replacement = false;
        result = run(all);
        note_includes(&state, result.output.data);
    } while (state.found_replacement);
    state.result.text = result.output;
    state.result.warnings = diagnostics_from_preprocessor(all, result.messages);
    if (!result.succeeded)
        diagnostics_fail_with(all->work, state.result.warnings, result.messages);
    return state.result;
}
