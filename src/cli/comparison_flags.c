#include "cli/comparison_flags.h"

#include "support/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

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
