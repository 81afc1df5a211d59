/* Takes its input as a trace's log beside the fixture's data, and diffs and reports on it. */
#include "support/file.h"
#include "support/path.h"
#include "tests/fuzz/target.h"

#include <foil/trace.h>

#include <dirent.h>
#include <stdlib.h>

#define FIXTURE TRACE_TESTS "/version-1"

static char *trace;
static char *log_path;

static void remove_trace(void) {
    file_remove_tree(trace);
}

static void copy_chunk(const char *data, const char *name) {
    char *from = path_join(FIXTURE "/data", name);
    char *to = path_join(data, name);
    size_t size = 0;
    char *bytes = from ? file_read(from, &size) : NULL;
    if (!bytes || !to || !file_write_atomic(to, bytes, size))
        abort();
    free(bytes);
    free(from);
    free(to);
}

static void make_trace(void) {
    trace = file_make_temporary_directory("foil-fuzz-");
    char *data = trace ? path_join(trace, "data") : NULL;
    DIR *listing = opendir(FIXTURE "/data");
    if (!data || !listing || !file_make_directories(data) || atexit(remove_trace) != 0)
        abort();
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            copy_chunk(data, entry->d_name);
    closedir(listing);
    free(data);
    log_path = path_join(trace, "trace.jsonl");
}

/* Gives whether they agree, or -1 for a refusal, which must have a message. */
static int diff(const char *a, const char *b) {
    foil_comparison *comparison = NULL;
    const foil_status status = foil_diff(
        &(foil_diff_desc){.a = a, .b = b, .allow = FOIL_ALLOW_CUT_SHORT | FOIL_ALLOW_EMPTY},
        &comparison);
    if (status != FOIL_OK && (status != FOIL_ERROR_FORMAT || !*foil_last_error()))
        abort();
    for (int format = 0; comparison && format <= FOIL_COMPARISON_HTML; format++) {
        char *text = NULL;
        if (foil_comparison_report(comparison, format, &text) != FOIL_OK)
            abort();
        foil_free(text);
    }
    const int agrees = comparison ? foil_comparison_agrees(comparison) : -1;
    foil_comparison_release(comparison);
    return agrees;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!trace)
        make_trace();
    FILE *log = log_path ? fopen(log_path, "wb") : NULL;
    if (!log || fwrite(data, 1, size, log) != size || fclose(log) != 0)
        abort();
    const int with_itself = diff(trace, trace);
    if (with_itself == 0)
        abort();
    if (with_itself == 1 && (diff(trace, FIXTURE) < 0 || diff(FIXTURE, trace) < 0))
        abort();
    return 0;
}
