/* foil-mslc's flags for looking at the IR. */
#ifndef FOIL_DRIVER_IR_COMMAND_H
#define FOIL_DRIVER_IR_COMMAND_H

#include <stdbool.h>

#define IR_COMMAND_USAGE                                                                           \
    "       foil-mslc ... FILE --kernel NAME [--verify] [--dump-after all|PASS[:N],...] ...\n"     \
    "       foil-mslc --ir FILE [--passes PASS,...] [--dump-after ...]\n"                          \
    "       foil-mslc --ir --list-passes\n"

/* Whether the value of --dump-after is good. If not, says why on standard error. */
bool ir_command_check_dumps(const char *list);

/* For a command line whose first argument is --ir. Returns the exit status. */
int ir_command_main(int argc, char **argv);

#endif
