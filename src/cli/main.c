/* The foil command: finds the subcommand and runs it. */
#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const cli_command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
#undef COMMAND
};

static void print_help(FILE *to) {
    (void)fputs("Usage: foil COMMAND [ARGUMENT]...\n\n"
                "Runs and checks Metal kernels, with or without an Apple GPU.\n\nCommands:\n",
                to);
    for (int i = 0; i < FOIL_COUNT(commands); i++)
        (void)fprintf(to, "  %-13s%s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\n`foil COMMAND --help` has the options and examples, and `foil --version` the "
                "version.\n\n"
                "Exit status:\n"
                "  0  fine\n"
                "  1  a fault, a difference or a failed test\n"
                "  2  bad usage, bad input, a compile error or a launch that Metal would refuse\n",
                to);
}

static int run_named(int argc, char **argv) {
    for (int i = 0; i < FOIL_COUNT(commands); i++)
        if (strcmp(argv[0], commands[i]->name) == 0)
            return commands[i]->run(argc, argv);
    return cli_error("unknown command '%s'; see `foil --help`", argv[0]);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return CLI_REFUSED;
    }
    const char *first = argv[1];
    if (strcmp(first, "help") == 0 && argc > 2)
        return run_named(2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        print_help(stdout);
    else if (strcmp(first, "--version") == 0)
        printf("foil %s\n", foil_version());
    else
        return run_named(argc - 1, argv + 1);
    return CLI_OK;
}

int main(int argc, char **argv) {
    const int status = dispatch(argc, argv);
    cli_free_all();
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_error("cannot write the output: %s", strerror(errno));
    return status;
}
