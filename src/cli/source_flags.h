/* The flags that say how to compile a file and specialise its kernels. Each function gives an exit
 * status. */
#ifndef FOIL_CLI_SOURCE_FLAGS_H
#define FOIL_CLI_SOURCE_FLAGS_H

#include "cli/cli.h"

#include <foil/library.h>
#include <foil/pipeline.h>

typedef struct {
    cli_list include_dirs, macros, constants;
    const char *standard, *math;
    bool check_all, is_complete; /* as in foil_library_desc; the subcommand sets them */
} source_flags;

#define SOURCE_FLAGS(flags)                                                                        \
    {"-I", .values = &(flags).include_dirs}, {"-D", .values = &(flags).macros},                    \
        {"--std", .value = &(flags).standard}, {"--math", .value = &(flags).math}, {               \
        "--constant", .values = &(flags).constants                                                 \
    }

#define SOURCE_FLAGS_HELP                                                                          \
    "  -I DIR                 look for included files in DIR\n"                                    \
    "  -D NAME[=VALUE]        define a macro\n"                                                    \
    "  --std VERSION          the language version, such as 3.1 or metal3.1; by default the\n"     \
    "                         preference `language`, or else the newest\n"                         \
    "  --math MODE            fast (the default), relaxed or safe; safe also selects the\n"        \
    "                         precise functions, as Apple's -fno-fast-math does\n"                 \
    "  --constant NAME=VALUE  set a function constant, by name or index\n"

int source_flags_describe(const source_flags *flags, const char *path, foil_library_desc *result);

/* Links MSL files and library files into one library, and prints the compiler's warnings. */
int source_flags_compile(const source_flags *flags, foil_device *device, cli_list paths,
                         foil_library **library);

/* Fills in the constants for the kernel of `desc`. Those that no flag names get `otherwise` in
 * every component, or no value if that is NULL. */
int source_flags_constants(const source_flags *flags, const foil_library *library,
                           const char *otherwise, foil_pipeline_desc *desc);

#endif
