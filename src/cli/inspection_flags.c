#include "cli/inspection_flags.h"

#include "core/report/directory.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <foil/coverage.h>
#include <foil/device.h>
#include <stdlib.h>
#include <string.h>

enum { WATCH, THREAD, COVERAGE, SETTING_COUNT };

static const struct {
    const char *option, *variable;
} settings[] = {[WATCH] = {"watch", "FOIL_WATCH"},
                [THREAD] = {"watch_thread", "FOIL_WATCH_THREAD"},
                [COVERAGE] = {"coverage", "FOIL_COVERAGE"}};

static bool has_printed;

/* NULL for one that the flags leave alone. */
static const char *value_of(const inspection_flags *flags, int setting) {
    if (setting == THREAD)
        return flags->thread;
    if (setting == COVERAGE)
        return flags->coverage ? cli_keep(path_absolute(flags->coverage)) : NULL;
    const char *list = NULL;
    for (int i = 0; i < flags->watches.count; i++)
        list = list ? cli_format("%s,%s", list, flags->watches.items[i]) : flags->watches.items[i];
    return list;
}

static void print_line(const char *line, void *context) {
    (void)context;
    has_printed = true;
    puts(line);
}

int inspection_flags_apply(const inspection_flags *flags, foil_device *device) {
    if (flags->thread && flags->watches.count == 0)
        return cli_error("--thread chooses a thread for --watch, which is missing");
    for (int i = 0; i < SETTING_COUNT; i++) {
        const char *value = value_of(flags, i);
        if (value && !value[0])
            return cli_error("--%s needs a value", i == WATCH ? "watch" : "thread");
        if (value &&
            cli_status(foil_device_set_option(device, settings[i].option, value)) != CLI_OK)
            return CLI_REFUSED;
    }
    if (flags->watches.count > 0)
        foil_device_set_watch_handler(device, print_line, NULL);
    return flags->coverage ? cli_status(foil_coverage_begin(flags->coverage)) : CLI_OK;
}

/* A device of its own refuses bad values now, rather than in the middle of the command. */
int inspection_flags_export(const inspection_flags *flags) {
    if (flags->watches.count == 0 && !flags->thread && !flags->coverage)
        return CLI_OK;
    foil_device *device = NULL;
    int status = cli_status(foil_device_open(&(foil_device_desc){.record = ""}, &device));
    if (status == CLI_OK)
        status = inspection_flags_apply(flags, device);
    foil_device_close(device);
    for (int i = 0; i < SETTING_COUNT && status == CLI_OK; i++)
        if (value_of(flags, i) && setenv(settings[i].variable, value_of(flags, i), 1) != 0)
            status = cli_error("cannot set %s: %s", settings[i].variable, strerror(errno));
    return status;
}

int inspection_flags_check(const inspection_flags *flags, const foil_pipeline *pipeline) {
    const foil_pipeline_info *info = foil_pipeline_get_info(pipeline);
    for (int64_t i = 0; i < info->detail_count && flags->watches.count > 0; i++)
        if (strcmp(info->details[i].name, "unwatched") == 0)
            return cli_error("the kernel has no code at %s; watch a line that has a statement, in "
                             "the kernel or in a function that it calls",
                             info->details[i].value);
    return CLI_OK;
}

static void note_silence(const inspection_flags *flags) {
    if (flags->watches.count > 0)
        (void)fprintf(stderr, "foil: no thread%s%s finished %s\n", flags->thread ? " at " : "",
                      flags->thread ? flags->thread : "", value_of(flags, WATCH));
}

static int print_summary(const char *path, bool is_brief) {
    char *summary = NULL;
    const int status = path ? cli_status(foil_coverage_finish(path, &summary)) : CLI_OK;
    if (summary && is_brief)
        (void)fprintf(stderr, "foil: %.*s; see %s.summary.txt\n", (int)strcspn(summary, "\n"),
                      summary, path);
    else if (summary)
        (void)fprintf(stderr, "foil: %s", summary);
    foil_free(summary);
    return status;
}

int inspection_flags_end_launch(const inspection_flags *flags) {
    (void)fflush(stdout);
    if (!has_printed)
        note_silence(flags);
    return print_summary(flags->coverage, false);
}

int inspection_flags_end_command(const inspection_flags *flags, const char *report_directory) {
    if (!file_exists(cli_format("%s/" REPORT_WATCH_MARK, report_directory)))
        note_silence(flags);
    return print_summary(flags->coverage, true);
}
