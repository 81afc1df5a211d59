/* foil replay */
#include "cli/comparison_flags.h"
#include "cli/device_flags.h"
#include "cli/recording.h"
#include "support/number.h"

#include <foil/device.h>

static int run(int argc, char **argv) {
    comparison_flags reports = {0};
    device_flags setup = {0};
    foil_replay_desc desc = {0};
    const char *dispatch = NULL;
    cli_list operands = {0};
    cli_parse(&replay_command, argc, argv,
              (const cli_flag[]){DEVICE_FLAGS(setup),
                                 {"--checks", .value = &setup.checks},
                                 {"--record", .value = &setup.record},
                                 {"--dispatch", .value = &dispatch},
                                 {"--export", .value = &desc.export_directory},
                                 {"--source-root", .value = &desc.source_root},
                                 {"--explain", .is_set = &desc.explain},
                                 COMPARISON_FLAGS(reports),
                                 {0}},
              &operands);
    if (operands.count != 1)
        return cli_usage_error(&replay_command, "give one trace");
    desc.trace = operands.items[0];
    desc.only_one = dispatch != NULL;
    if (dispatch && (!number_parse_int64(dispatch, &desc.dispatch) || desc.dispatch < 0))
        return cli_error("--dispatch takes a whole number from 0, not '%s'", dispatch);

    foil_device *device = NULL;
    foil_comparison *comparison = NULL;
    int status = tolerance_flags_parse(&reports.tolerance, &desc.tolerance);
    if (status == CLI_OK)
        status = device_flags_open(&setup, &device);
    if (status == CLI_OK)
        status = cli_status(foil_replay(device, &desc, &comparison));
    foil_device_close(device);
    if (status == CLI_REFUSED)
        recording_discard();
    return status == CLI_OK ? comparison_flags_report(&reports, comparison) : status;
}

const cli_command replay_command = {
    .name = "replay",
    .summary = "run a trace again, and compare the results with the recorded ones",
    .usage = "TRACE [OPTIONS]",
    .help =
        "Runs each dispatch from its recorded inputs, so one difference does not spread to later\n"
        "ones. Compares as `foil diff` does, and exits with 1 after a difference or a fault.\n\n"
        "Options:\n" DEVICE_FLAGS_HELP
        "  --checks LIST          default, all, none, or kinds separated by commas\n"
        "  --record DIR           record the replay as a new trace\n"
        "  --dispatch N           run only this dispatch, counting from 0\n"
        "  --export DIR           write each argument as .npy: before, recorded and replayed\n"
        "  --source-root DIR      use the sources under DIR in place of the recorded ones\n"
        "  --explain              find the numeric option or thread order behind a "
        "difference\n" COMPARISON_FLAGS_HELP "\n"
        "Examples:\n"
        "  foil replay tests/mac.trace --source-root .\n"
        "  foil replay tests/mac.trace --dispatch 17 --explain --export arrays\n",
    .run = run,
};
