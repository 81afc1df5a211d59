/* Turns the flags into parts of a descriptor, and a comparison into reports and a status. */
#include "cli/comparison_flags.h"

#include "support/file.h"
#include "support/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

uint64_t comparison_flags_allowances(const comparison_flags *flags) {
    return (flags->allow_cut_short ? FOIL_ALLOW_CUT_SHORT : 0) |
           (flags->allow_empty ? FOIL_ALLOW_EMPTY : 0);
}

int dispatch_flag_parse(const char *text, bool *is_given, int64_t *dispatch) {
    *is_given = text != NULL;
    if (text && (!number_parse_int64(text, dispatch) || *dispatch < 0))
        return cli_error("--dispatch takes a whole number from 0, not '%s'", text);
    return CLI_OK;
}

static bool is_standard_output(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static int write_report(const foil_comparison *comparison, foil_comparison_format format,
                        const char *path) {
    char *text = NULL;
    int status = path ? cli_status(foil_comparison_report(comparison, format, &text)) : CLI_OK;
    if (text && is_standard_output(path))
        (void)fputs(text, stdout);
    else if (text && !file_write_atomic(path, text, strlen(text)))
        status = cli_error("cannot write %s: %s", path, strerror(errno));
    foil_free(text);
    return status;
}

int comparison_flags_report(const comparison_flags *flags, foil_comparison *comparison) {
    int status = foil_comparison_agrees(comparison) ? CLI_OK : CLI_FAILED;
    if (!is_standard_output(flags->json) && !is_standard_output(flags->html))
        status = cli_worse(status, write_report(comparison, FOIL_COMPARISON_TEXT, "-"));
    status = cli_worse(status, write_report(comparison, FOIL_COMPARISON_JSON, flags->json));
    status = cli_worse(status, write_report(comparison, FOIL_COMPARISON_HTML, flags->html));
    foil_comparison_release(comparison);
    return status;
}
