/* `foil-mslc --ir` reads the IR's text, runs the passes that are named, verifying after each, and
 * prints the result. The passes' tests are made of this. */
#include "emulator/compiler/driver/ir_command.h"

#include "emulator/compiler/driver/pass_manager.h"
#include "support/file.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *passes;
    char *input;
    text_buffer output;
    ir_function fn;
    ir_labels labels;
    pass_manager manager;
} ir_command;

static bool check_names(const char *list, bool are_run) {
    for (const char *item = list; item; item = pass_list_next(item)) {
        if (pass_named(item) < 0 || (are_run && pass_named(item) == ID_import)) {
            fprintf(stderr, "foil-mslc: no pass is named '%.*s'; --ir --list-passes lists them\n",
                    (int)strcspn(item, ","), item);
            return false;
        }
    }
    return true;
}

bool ir_command_check_dumps(const char *list) {
    return strcmp(list, "all") == 0 || check_names(list, false);
}

static bool run_passes(ir_command *command) {
    jmp_buf failure;
    ir_start(&command->fn, &failure);
    if (setjmp(failure))
        return false;
    ir_parse(&command->fn, command->input, &command->labels);
    for (const char *item = command->passes; item; item = pass_list_next(item))
        pass_manager_run(&command->manager, (pass_id)pass_named(item));
    ir_print(&command->fn, &command->labels, &command->output);
    return !command->output.failed;
}

static int run_on_file(ir_command *command, const char *path) {
    size_t size = 0;
    if (!(command->input = file_read(path, &size))) {
        fprintf(stderr, "foil-mslc: cannot read '%s': %s\n", path, strerror(errno));
        return EXIT_FAILURE;
    }
    const bool has_run = run_passes(command);
    if (has_run)
        fputs(text_string(&command->output), stdout);
    else
        fprintf(stderr, "%s: %s\n", path, command->fn.error ? command->fn.error : "out of memory");
    ir_release(&command->fn);
    text_free(&command->output);
    free(command->input);
    return has_run ? EXIT_SUCCESS : EXIT_FAILURE;
}

int ir_command_main(int argc, char **argv) {
    static const struct option options[] = {{"ir", no_argument, NULL, 'i'},
                                            {"passes", required_argument, NULL, 'p'},
                                            {"dump-after", required_argument, NULL, 'd'},
                                            {"list-passes", no_argument, NULL, 'l'},
                                            {0}};
    ir_command command = {
        .manager = {.fn = &command.fn, .verifies = true, .labels = &command.labels}};
    bool is_good = true;
    for (int letter; is_good && (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (letter == 'l') {
            for (int pass = ID_import + 1; pass < PASS_COUNT; pass++)
                puts(pass_names[pass]);
            return EXIT_SUCCESS;
        }
        if (letter == 'p')
            is_good = check_names(command.passes = optarg, true);
        else if (letter == 'd')
            is_good = ir_command_check_dumps(command.manager.dump_after = optarg);
        else
            is_good = letter == 'i';
    }
    if (is_good && optind + 1 == argc)
        return run_on_file(&command, argv[optind]);
    fputs("usage:\n" IR_COMMAND_USAGE, stderr);
    return EXIT_USAGE;
}
