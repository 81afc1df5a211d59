/* The flags that `foil diff` and `foil replay` share, and the reports that they ask for. */
#ifndef FOIL_CLI_COMPARISON_FLAGS_H
#define FOIL_CLI_COMPARISON_FLAGS_H

#include "cli/tolerance_flags.h"

typedef struct {
    tolerance_flags tolerance;
    const char *html, *json;
    bool allow_cut_short, allow_empty;
} comparison_flags;

#define COMPARISON_FLAGS(flags)                                                                    \
    TOLERANCE_FLAGS((flags).tolerance), {"--allow-cut-short", .is_set = &(flags).allow_cut_short}, \
        {"--allow-empty", .is_set = &(flags).allow_empty}, {"--html", .value = &(flags).html}, {   \
        "--json", .value = &(flags).json                                                           \
    }

#define COMPARISON_FLAGS_HELP                                                                      \
    TOLERANCE_FLAGS_HELP                                                                           \
    "  --allow-cut-short      do not fail because a trace ends before its program did\n"           \
    "  --allow-empty          do not fail because no dispatch is compared\n"                       \
    "  --html FILE            also write the report as one web page\n"                             \
    "  --json FILE            also write it as JSON; - writes only that, to standard output\n"

uint64_t comparison_flags_allowances(const comparison_flags *flags);

/* Reads the value of --dispatch, which may be NULL, and gives an exit status. */
int dispatch_flag_parse(const char *text, bool *is_given, int64_t *dispatch);

/* Writes the reports, releases the comparison, and gives the exit status. */
int comparison_flags_report(const comparison_flags *flags, foil_comparison *comparison);

#endif
