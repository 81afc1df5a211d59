/* The program behind `foil conformance`, which `make check` also runs once for each suite. */
#include "conformance/harness/runner.h"

#include <getopt.h>
#include <stdio.h>

int main(int argc, char **argv) {
    static const struct option flags[] = {
        {"backend", required_argument, NULL, 0}, {"filter", required_argument, NULL, 1},
        {"suite", required_argument, NULL, 2},   {"record", required_argument, NULL, 3},
        {"junit", required_argument, NULL, 4},   {0},
    };
    conformance_options options = {0};
    const char **values[] = {&options.backend, &options.filter, &options.suite, &options.record,
                             &options.junit};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == '?') {
            (void)fputs("usage: runner [--backend NAME] [--suite FILE] [--record DIR] "
                        "[--junit FILE] [[--filter] PATTERN]\n",
                        stderr);
            return 2;
        }
        *values[flag] = optarg;
    }
    if (optind < argc)
        options.filter = argv[optind];
    return conformance_run(&options);
}
