/* The flags that say how far apart two floats may be. */
#ifndef FOIL_CLI_TOLERANCE_FLAGS_H
#define FOIL_CLI_TOLERANCE_FLAGS_H

#include "cli/cli.h"

#include <foil/trace.h>

typedef struct {
    const char *ulp, *rtol, *atol;
} tolerance_flags;

#define TOLERANCE_FLAGS(flags)                                                                     \
    {"--ulp", .value = &(flags).ulp}, {"--rtol", .value = &(flags).rtol}, {                        \
        "--atol", .value = &(flags).atol                                                           \
    }

#define TOLERANCE_FLAGS_HELP                                                                       \
    "  --ulp N                floats agree when at most N steps apart; without any of these\n"     \
    "                         three or a rule in foil.json, 4 for float and 1 for half\n"          \
    "  --rtol X               or when they differ by at most atol + rtol * |expected|\n"           \
    "  --atol X               the absolute part of that\n"

/* Gives an exit status. `limits` is NULL if no flag was given. */
int tolerance_flags_parse(const tolerance_flags *flags, const foil_tolerance **limits);

#endif
