/* The flags that `foil diff` and `foil replay` share, and the reports that they ask for. */
#ifndef FOIL_CLI_COMPARISON_FLAGS_H
#define FOIL_CLI_COMPARISON_FLAGS_H

#include "cli/tolerance_flags.h"

typedef struct {
    tolerance_flags tolerance;
    const char *html, *json;
} comparison_flags;

#define COMPARISON_FLAGS(flags)                                                                    \
    TOLERANCE_FLAGS((flags).tolerance), {"--html", .value = &(flags).html}, {                      \
        "--json", .value = &(flags).json                                                           \
    }

#define COMPARISON_FLAGS_HELP                                                                      \
    TOLERANCE_FLAGS_HELP                                                                           \
    "  --html FILE            also write the report as one web page\n"                             \
    "  --json FILE            also write it as JSON; - writes only that, to standard output\n"

/* Writes the reports, releases the comparison, and gives the exit status. */
int comparison_flags_report(const comparison_flags *flags, foil_comparison *comparison);

#endif
