/* foil conformance */
#include "cli/conformance.h"

#include "cli/cli.h"
#include "install_dirs.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Looks beside this program first, for a build tree or an installation that has been moved. */
const char *conformance_runner(void) {
    static const char *const nearby[] = {"../libexec/foil/runner", "../../../conformance/runner"};
    char *self = path_of_code(&conformance_command);
    const char *directory = self ? cli_keep(path_directory(cli_keep(self))) : NULL;
    for (int i = 0; directory && i < FOIL_COUNT(nearby); i++) {
        const char *path = cli_keep(path_join(directory, nearby[i]));
        if (file_exists(path))
            return path;
    }
    return FOIL_PKGLIBEXECDIR "/runner";
}

static int run(int argc, char **argv) {
    enum { FLAG_COUNT = 4 };
    const char *values[FLAG_COUNT] = {0};
    const cli_flag flags[FLAG_COUNT + 1] = {{"--backend", .value = &values[0]},
                                            {"--filter", .value = &values[1]},
                                            {"--record", .value = &values[2]},
                                            {"--junit", .value = &values[3]}};
    cli_parse(&conformance_command, argc, argv, flags, NULL);
    char *command[FLAG_COUNT + 2] = {(char *)conformance_runner()};
    for (int i = 0, used = 1; i < FLAG_COUNT; i++)
        if (values[i])
            command[used++] = cli_format("%s=%s", flags[i].name, values[i]);
    execv(command[0], command);
    return cli_error("cannot run '%s': %s", command[0], strerror(errno));
}

const cli_command conformance_command = {
    .name = "conformance",
    .summary = "test a back end against values computed on the host",
    .usage = "[OPTION]...",
    .help = "Runs Foil's conformance suites, which use only the public API, on one back end.\n"
            "Prints a TAP line for each case, then `N passed, N failed`.\n\n"
            "Options:\n"
            "  --backend NAME         emulator or metal\n"
            "  --filter PATTERN       only cases whose SUITE/CASE contains a match of this shell\n"
            "                         pattern; commas separate several\n"
            "  --record DIR           record a trace, for `foil diff`\n"
            "  --junit FILE           also write the results as JUnit XML\n\n"
            "Examples:\n"
            "  foil conformance --filter 'buffer*'\n"
            "  foil conformance --backend metal --record mac.trace --junit results.xml\n",
    .run = run,
};
