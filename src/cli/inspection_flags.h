/* The flags that look inside kernels, which become options of the emulator. */
#ifndef FOIL_CLI_INSPECTION_FLAGS_H
#define FOIL_CLI_INSPECTION_FLAGS_H

#include "cli/cli.h"

#include <foil/pipeline.h>

typedef struct {
    cli_list watches;
    const char *thread, *coverage;
} inspection_flags;

#define INSPECTION_FLAGS(flags)                                                                    \
    {"--watch", .values = &(flags).watches}, {"--thread", .value = &(flags).thread}, {             \
        "--coverage", .value = &(flags).coverage                                                   \
    }

#define INSPECTION_FLAGS_HELP                                                                      \
    "  --watch FILE:LINE      print a thread's variables each time that it finishes the line\n"    \
    "  --thread X[,Y[,Z]]     watch only the thread at this position in the grid\n"                \
    "  --coverage FILE        write the threads that ran each line and branch, for genhtml, and\n" \
    "                         each kernel's traffic and divergence to FILE.summary.txt\n"

/* Those that give an int give an exit status. The first two start the coverage file afresh. */
int inspection_flags_apply(const inspection_flags *flags, foil_device *device);

/* For a command that is about to start, through the environment. */
int inspection_flags_export(const inspection_flags *flags);

/* Refuses a watch on a line that the kernel lacks. */
int inspection_flags_check(const inspection_flags *flags, const foil_pipeline *pipeline);

/* Each prints what became of the flags: after a launch here, or after a command whose processes
 * had this FOIL_REPORT_DIR. */
int inspection_flags_end_launch(const inspection_flags *flags);
int inspection_flags_end_command(const inspection_flags *flags, const char *report_directory);

#endif
