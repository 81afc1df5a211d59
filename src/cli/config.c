/* foil config */
#include "cli/cli.h"

#include <foil/preferences.h>
#include <stdio.h>

static int list_all(void) {
    char *text = NULL;
    const int status = cli_status(foil_preferences_describe(&text));
    if (status == CLI_OK)
        (void)fputs(text, stdout);
    foil_free(text);
    return status;
}

static int show(const char *key) {
    char *value = NULL;
    const int status = cli_status(foil_preference_get(key, &value, NULL));
    if (status == CLI_OK)
        puts(value);
    foil_free(value);
    return status;
}

static int store(const char *key, const char *value) {
    const int status = cli_status(foil_preference_set(key, value));
    char *in_force = NULL;
    foil_origin origin = FOIL_ORIGIN_FILE;
    if (status == CLI_OK && foil_preference_get(key, &in_force, &origin) == FOIL_OK &&
        origin == FOIL_ORIGIN_ENVIRONMENT)
        (void)fprintf(stderr, "foil: note: stored, but the environment sets %s to %s, which wins\n",
                      key, in_force);
    foil_free(in_force);
    return status;
}

static int run(int argc, char **argv) {
    const char *unset = NULL;
    cli_list operands = {0};
    cli_parse(&config_command, argc, argv, (const cli_flag[]){{"--unset", .value = &unset}, {0}},
              &operands);
    if (operands.count > (unset ? 0 : 2))
        return cli_usage_error(&config_command, "too many arguments");
    if (unset)
        return cli_status(foil_preference_unset(unset));
    if (operands.count == 0)
        return list_all();
    return operands.count == 1 ? show(operands.items[0])
                               : store(operands.items[0], operands.items[1]);
}

const cli_command config_command = {
    .name = "config",
    .summary = "show or change the project's preferences",
    .usage = "[KEY [VALUE] | --unset KEY]",
    .help = "Lists the preferences in force, shows one, or stores one in the project's foil.json,\n"
            "which is found upward from the working directory or else made in it. A KEY is a\n"
            "dotted path into that file. Flags beat the environment, which beats the file.\n\n"
            "Options:\n"
            "  --unset KEY            remove a key from foil.json\n\n"
            "Examples:\n"
            "  foil config\n"
            "  foil config checks all\n"
            "  foil config backends.metal.storage shared\n"
            "  foil config --unset checks\n",
    .run = run,
};
