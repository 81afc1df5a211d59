/* Reads a subcommand's arguments. */
#include "cli/cli.h"

#include "support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append(cli_list *list, const char *item, int most) {
    if (!list->items)
        list->items = cli_alloc(most + 1, sizeof *list->items);
    list->items[list->count++] = item;
}

static bool looks_like_flag(const char *argument) {
    return argument[0] == '-' && argument[1] && !isdigit((unsigned char)argument[1]);
}

/* `attached` is the value in --name=VALUE or -IVALUE, or NULL. */
static const cli_flag *find_flag(const cli_flag *flags, const char *argument,
                                 const char **attached) {
    for (const cli_flag *flag = flags; flag->name; flag++) {
        if (!text_starts_with(argument, flag->name))
            continue;
        const char *rest = argument + strlen(flag->name);
        const bool is_long = flag->name[1] == '-';
        if (is_long && *rest && *rest != '=')
            continue;
        *attached = *rest ? rest + is_long : NULL;
        return flag;
    }
    return NULL;
}

/* Gives the position of the last argument that the flag at `at` uses. */
static int take_flag(const cli_command *command, int argc, char **argv, const cli_flag *flags,
                     int at) {
    if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0) {
        printf("Usage: foil %s %s\n\n%s", command->name, command->usage, command->help);
        exit(CLI_OK);
    }
    const char *value = NULL;
    const cli_flag *flag = find_flag(flags, argv[at], &value);
    if (!flag)
        exit(cli_usage_error(command, "unknown option '%s'", argv[at]));
    if (flag->is_set) {
        if (value)
            exit(cli_usage_error(command, "%s takes no value", flag->name));
        *flag->is_set = true;
        return at;
    }
    if (!value && ++at == argc)
        exit(cli_usage_error(command, "%s needs a value", flag->name));
    if (!value)
        value = argv[at];
    if (flag->values)
        append(flag->values, value, argc);
    else
        *flag->value = value;
    return at;
}

static void parse(const cli_command *command, int argc, char **argv, const cli_flag *flags,
                  cli_list *operands, bool operand_ends_flags) {
    bool flags_ended = false;
    for (int at = 1; at < argc; at++) {
        if (flags_ended || !looks_like_flag(argv[at])) {
            if (!operands)
                exit(cli_usage_error(command, "unexpected argument '%s'", argv[at]));
            append(operands, argv[at], argc);
            flags_ended |= operand_ends_flags;
        } else if (strcmp(argv[at], "--") == 0) {
            flags_ended = true;
        } else {
            at = take_flag(command, argc, argv, flags, at);
        }
    }
}

void cli_parse(const cli_command *command, int argc, char **argv, const cli_flag *flags,
               cli_list *operands) {
    parse(command, argc, argv, flags, operands, false);
}

void cli_parse_until_operand(const cli_command *command, int argc, char **argv,
                             const cli_flag *flags, cli_list *operands) {
    parse(command, argc, argv, flags, operands, true);
}
