/* foil info */
#include "cli/device_flags.h"

#include <foil/device.h>
#include <stdio.h>

static int run(int argc, char **argv) {
    device_flags chosen = {.record = ""};
    cli_parse(&info_command, argc, argv, (const cli_flag[]){DEVICE_FLAGS(chosen), {0}}, NULL);
    foil_device *device = NULL;
    char *text = NULL;
    int status = device_flags_open(&chosen, &device);
    if (status == CLI_OK)
        status = cli_status(foil_versioninfo(device, &text));
    if (status == CLI_OK)
        (void)fputs(text, stdout);
    foil_free(text);
    foil_device_close(device);
    return status;
}

const cli_command info_command = {
    .name = "info",
    .summary = "describe the device, its limits and the preferences in force",
    .usage = "[OPTION]...",
    .help = "Describes the back end, the device, its limits and capabilities, the tools\n"
            "underneath, and each preference in force with its source.\n\n"
            "Options:\n" DEVICE_FLAGS_HELP "\n"
            "Examples:\n"
            "  foil info\n"
            "  foil info --backend metal\n",
    .run = run,
};
