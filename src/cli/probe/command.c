/* foil probe */
#include "cli/device_flags.h"
#include "cli/probe/bundle.h"
#include "cli/probe/probes.h"
#include "support/path.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int probe_device(const device_flags *chosen, const char *output, const char *filter) {
    foil_device *device = NULL;
    if (output && access(cli_keep(path_directory(output)), W_OK) != 0)
        return cli_error("cannot write %s: %s", output, strerror(errno));
    if (device_flags_open(chosen, &device) != CLI_OK)
        return CLI_REFUSED;
    const char *backend = cli_format("%s", foil_device_get_info(device)->backend);
    json_t *answers = probes_ask(device);
    foil_device_close(device);
    int status = probes_print(answers) ? CLI_OK : cli_error("out of memory");
    if (status == CLI_OK && output)
        status = bundle_write(output, answers, backend, filter);
    json_decref(answers);
    return status;
}

static int run(int argc, char **argv) {
    device_flags chosen = {.record = "", .checks = "default"};
    const char *output = NULL;
    const char *filter = NULL;
    cli_list files = {0};
    cli_parse(
        &probe_command, argc, argv,
        (const cli_flag[]){
            DEVICE_FLAGS(chosen), {"-o", .value = &output}, {"--filter", .value = &filter}, {0}},
        &files);
    if (files.count > 1 || (files.count && (output || chosen.backend || chosen.options.count)))
        return cli_usage_error(&probe_command, "a file to read goes with nothing else");
    if (filter && !output)
        return cli_usage_error(&probe_command, "--filter goes with -o");
    if (output && chosen.options.count)
        return cli_usage_error(&probe_command, "-o records the device as it is, with no --option");
    return files.count ? bundle_print(files.items[0]) : probe_device(&chosen, output, filter);
}

const cli_command probe_command = {
    .name = "probe",
    .summary = "ask a device about the behaviour that the emulator assumes",
    .usage = "[OPTION]... | FILE",
    .help = "Runs a small kernel for each behaviour that Metal's specification leaves open, and\n"
            "prints which of the emulator's assumptions hold. A different answer is no failure.\n"
            "With FILE, it prints the same for a file that -o wrote on another machine.\n\n"
            "Options:\n" DEVICE_FLAGS_HELP
            "  -o FILE                also record the conformance suite, and write both to one\n"
            "                         .tar.gz file that can be sent\n"
            "  --filter PATTERN       record only these cases, as in `foil conformance`\n\n"
            "Examples:\n"
            "  foil probe -o my-mac.tar.gz\n"
            "  foil probe my-mac.tar.gz\n"
            "  foil probe --option denormals=keep\n",
    .run = run,
};
