/* Climbs through /proc to the outermost ancestor that has the same FOIL_RECORD. */
#include "trace/record/run_identity.h"

#include "support/file.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the one after the program's name. */
enum { FIELD_PARENT = 1, FIELD_START_TIME = 19 };

static char *read_about(long process, const char *name, size_t *size) {
    char *path = text_format("/proc/%ld/%s", process, name);
    char *text = path ? file_read(path, size) : NULL;
    free(path);
    return text;
}

static bool was_started_with(long process, const char *directory) {
    static const char prefix[] = "FOIL_RECORD=";
    size_t size = 0;
    char *variables = read_about(process, "environ", &size);
    bool found = false;
    for (size_t at = 0; variables && at < size && !found; at += strlen(variables + at) + 1)
        found = text_starts_with(variables + at, prefix) &&
                strcmp(variables + at + strlen(prefix), directory) == 0;
    free(variables);
    return found;
}

static long long stat_field(long process, int field) {
    char *stat = read_about(process, "stat", NULL);
    const char *at = stat ? strrchr(stat, ')') : NULL;
    for (int i = 0; at && i <= field; i++)
        at = strchr(at + 1, ' ');
    const long long value = at ? strtoll(at, NULL, 10) : 0;
    free(stat);
    return value;
}

run_name run_identity(void) {
    const char *directory = getenv("FOIL_RECORD");
    long outermost = 0;
    for (long process = getpid(); directory && process > 0 && was_started_with(process, directory);
         process = (long)stat_field(process, FIELD_PARENT))
        outermost = process;

    run_name name = {""};
    if (outermost) {
        const long long facts[] = {outermost, stat_field(outermost, FIELD_START_TIME)};
        hash128 hash = {0};
        hash_add(&hash, facts, sizeof facts);
        hash_to_hex(hash, name.text);
    }
    return name;
}
