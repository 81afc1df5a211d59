/* Gathers the files in a temporary folder, and leaves the archive to the system's tar. */
#include "cli/probe/bundle.h"

#include "cli/cli.h"
#include "cli/conformance.h"
#include "cli/probe/probes.h"
#include "cli/progress.h"
#include "support/file.h"
#include "support/path.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLDER "foil-probe"
#define ANSWERS FOLDER "/answers.json"
#define LOG FOLDER "/conformance.txt"
#define TRACE FOLDER "/conformance.trace"

enum { LARGEST_MEMBER = 64 << 20 };

#ifdef __APPLE__
extern char **environ;
#endif

/* Gives the command's wait status, or -1 after an error message. Its output goes to a new file. */
static int run_into(const char *const *words, const char *output, bool with_messages) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     0666);
    if (with_messages)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = -1;
    const int error = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        cli_error("cannot run '%s': %s", words[0], strerror(error));
    while (!error && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

/* The suite's last line counts its cases, unless it crashed. */
static void print_conformance(const char *log) {
    int passed = 0;
    int failed = 0;
    int deviating = 0;
    for (const char *line = log; *line;
         line += strcspn(line, "\n") + (strchr(line, '\n') != NULL)) {
        const char *skip = strstr(cli_format("%.*s", (int)strcspn(line, "\n"), line), " # SKIP");
        passed += text_starts_with(line, "ok ") && !skip;
        failed += text_starts_with(line, "not ok ");
        deviating += skip && strstr(skip, "assumption");
    }
    printf("Conformance: %d passed, %d failed, %d met a differing assumption%s.\n", passed, failed,
           deviating, strstr(log, " passed, ") ? "" : "; the run did not finish");
}

static bool copy_file(FILE *to, const void *path) {
    FILE *from = fopen(path, "rb");
    char block[1 << 16];
    size_t size = 0;
    while (from && (size = fread(block, 1, sizeof block, from)) > 0)
        if (fwrite(block, 1, size, to) != size)
            break;
    const bool is_whole = from && size == 0 && !ferror(from);
    if (from)
        (void)fclose(from);
    return is_whole;
}

static int write_within(const char *scratch, const char *path, const json_t *answers,
                        const char *backend, const char *filter) {
    const char *log = cli_format("%s/" LOG, scratch);
    const char *archive = cli_format("%s/archive", scratch);
    if (!file_make_directories(cli_format("%s/" FOLDER, scratch)) ||
        json_dump_file(answers, cli_format("%s/" ANSWERS, scratch), JSON_INDENT(1)) != 0)
        return cli_error("cannot write in %s: %s", scratch, strerror(errno));
    progress_show("recording the conformance suite");
    const int ran =
        run_into((const char *[]){conformance_runner(), "--backend", backend, "--record",
                                  cli_format("%s/" TRACE, scratch), filter, NULL},
                 log, true);
    progress_end();
    if (ran < 0)
        return CLI_REFUSED;
    setenv("COPYFILE_DISABLE", "1", 1); /* or macOS adds a file for each one's attributes */
    if (run_into(
            (const char *[]){"tar", "--numeric-owner", "-czf", "-", "-C", scratch, FOLDER, NULL},
            archive, false) != 0)
        return cli_error("tar could not make the archive");
    if (!file_replace(path, copy_file, archive))
        return cli_error("cannot write %s: %s", path, strerror(errno));
    print_conformance(cli_keep(file_read(log, NULL)));
    printf("Wrote %s. `foil probe %s` prints this again.\n", path, path);
    return CLI_OK;
}

static const char *make_scratch(void) {
    char *made = file_make_temporary_directory("foil-probe-");
    if (!made)
        cli_error("cannot make a temporary directory: %s", strerror(errno));
    return made ? cli_keep(made) : NULL;
}

int bundle_write(const char *path, const json_t *answers, const char *backend, const char *filter) {
    const char *scratch = make_scratch();
    if (!scratch)
        return CLI_REFUSED;
    (void)fflush(stdout);
    const int status = write_within(scratch, path, answers, backend, filter);
    file_remove_tree(scratch);
    return status;
}

/* An absolute path keeps tar from taking a name with a colon for another machine's. */
static const char *read_member(const char *scratch, const char *path, const char *member) {
    const char *copy = cli_format("%s/member", scratch);
    const char *words[] = {"tar", "-xzOf", cli_keep(path_absolute(path)), member, NULL};
    char *text =
        run_into(words, copy, false) == 0 ? file_read_at_most(copy, LARGEST_MEMBER, NULL) : NULL;
    return text ? cli_keep(text) : NULL;
}

int bundle_print(const char *path) {
    if (access(path, R_OK) != 0)
        return cli_error("cannot read %s: %s", path, strerror(errno));
    const char *scratch = make_scratch();
    if (!scratch)
        return CLI_REFUSED;
    const char *text = read_member(scratch, path, ANSWERS);
    const char *log = text ? read_member(scratch, path, LOG) : NULL;
    file_remove_tree(scratch);
    json_t *answers = log ? json_loads(text, 0, NULL) : NULL;
    const bool is_printed = log && probes_print(answers);
    json_decref(answers);
    if (!is_printed)
        return cli_error("%s is not a whole file from `foil probe -o`, or needs a newer Foil",
                         path);
    print_conformance(log);
    printf("To compare its results with the emulator's, unpack it with tar and run "
           "`foil replay " TRACE "`.\n");
    return CLI_OK;
}
