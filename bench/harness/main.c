/* Selects rows and runs each in a process of its own. */
#include "bench/harness/bench.h"
#include "bench/harness/settings.h"
#include "support/file.h"
#include "support/number.h"
#include "support/path.h"
#include "support/text.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "Usage: foil-bench [OPTION]... [PATTERN]...\n"
    "Runs the rows whose TOPIC/NAME contains a match of a shell pattern, or all of them.\n"
    "  --list               only name the rows\n"
    "  --scale N            do N times the work, and show each row's peak memory\n"
    "  --option NAME=VALUE  set a device option, such as executor=interpreter\n"
    "  --cpu-time           count the process's CPU time, which a busy machine disturbs less\n";

bench_settings settings = {.scale = 1};

static bench_entry *entries, **entries_end = &entries;

void bench_register(bench_entry *entry) {
    *entries_end = entry;
    entries_end = &entry->next;
}

static bool is_selected(const char *row, char **patterns) {
    bool found = !patterns[0];
    for (; !found && *patterns; patterns++) {
        char *anywhere = text_format("*%s*", *patterns);
        found = anywhere && fnmatch(anywhere, row, 0) == 0;
        free(anywhere);
    }
    return found;
}

/* Every row starts with empty caches, and leaves the user's alone. */
static void enter_row(const bench_entry *entry, const char *scratch) {
    settings.directory = path_join(scratch, "row");
    if (!settings.directory || !file_make_directories(settings.directory) || chdir(scratch) != 0)
        bench_fail("cannot make a directory in %s", scratch);
    setenv("FOIL_CACHE_DIR", path_join(scratch, "foil"), 1);
    setenv("POCL_CACHE_DIR", path_join(scratch, "pocl"), 1);
    entry->run();
    exit(0);
}

static bool run_row(const bench_entry *entry, bool show_memory) {
    char *scratch = file_make_temporary_directory("foil-bench");
    (void)fflush(stdout);
    const pid_t child = scratch ? fork() : -1;
    if (child == 0)
        enter_row(entry, scratch);
    int status = 1;
    struct rusage used = {0};
    if (child < 0 || wait4(child, &status, 0, &used) < 0)
        bench_note("FAILED to start");
    else if (WIFSIGNALED(status))
        bench_note("FAILED: %s", strsignal(WTERMSIG(status)));
    else if (show_memory)
        bench_note("peak memory, peer included: %lld MiB", (long long)(peak_bytes_of(&used) >> 20));
    if (scratch)
        file_remove_tree(scratch);
    free(scratch);
    return status == 0;
}

static int run_child(const char *name) {
    for (const bench_entry *entry = entries; entry; entry = entry->next) {
        if (entry->is_child && strcmp(entry->name, name) == 0) {
            settings.row = name;
            entry->run();
            return 0;
        }
    }
    return 2;
}

static bool add_option(char *text) {
    const char *name = strsep(&text, "=");
    if (!text || settings.option_count == BENCH_MAX_OPTIONS)
        return false;
    settings.options[settings.option_count++] = (foil_option){name, text};
    return true;
}

static int run_rows(char **patterns, bool only_list, bool show_memory) {
    int selected = 0, failed = 0;
    for (const bench_entry *entry = entries; entry; entry = entry->next) {
        const char *file = path_name(entry->file);
        char row[128];
        (void)snprintf(row, sizeof row, "%.*s/%s", (int)strcspn(file, "."), file, entry->name);
        if (entry->is_child || !is_selected(row, patterns))
            continue;
        settings.row = row;
        selected++;
        if (only_list)
            puts(row);
        else
            failed += !run_row(entry, show_memory);
    }
    settings.row = NULL;
    if (!selected)
        (void)fputs("foil-bench: no row matches; see --list\n", stderr);
    return selected ? failed != 0 : 2;
}

int main(int argc, char **argv) {
    static const struct option flags[] = {
        {"list", no_argument, NULL, 'l'},         {"scale", required_argument, NULL, 's'},
        {"option", required_argument, NULL, 'o'}, {"cpu-time", no_argument, NULL, 't'},
        {"child", required_argument, NULL, 'c'},  {0},
    };
    const char *child = NULL;
    bool only_list = false, is_scaled = false, is_valid = true;
    settings.program = path_of_code(&settings);
    for (int flag; is_valid && (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        switch (flag) {
        case 'l': only_list = true; break;
        case 't': settings.cpu_time = true; break;
        case 'c': child = optarg; break;
        case 'o': is_valid = add_option(optarg); break;
        case 's':
            is_valid = is_scaled =
                number_parse_double(optarg, &settings.scale) && settings.scale > 0;
            break;
        default: is_valid = false;
        }
    }
    if (!is_valid) {
        (void)fputs(usage, stderr);
        return 2;
    }
    settings.argument = argv[optind];
    return child ? run_child(child) : run_rows(argv + optind, only_list, is_scaled);
}
