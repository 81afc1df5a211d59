/* Bad surroundings give one clear message, or just work. Each program here is a child process. */
#include "conformance/harness/test.h"
#include "support/file.h"

#include <errno.h>
#include <fenv.h>
#include <foil/foil.h>
#include <glob.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static foil_device *device;
static foil_buffer *buffer;
static foil_pipeline *pipeline;

static foil_status launch_and_read(float *result) {
    const foil_status status = foil_launch(
        &(foil_launch_desc){pipeline, .threads = foil_1d(1),
                            .arguments = &(foil_argument){.buffer = buffer}, .argument_count = 1});
    return status == FOIL_OK ? foil_buffer_read(buffer, 0, result, 4, NULL) : status;
}

/* Prints the result or the error. */
static void compute(void) {
    static const char source[] =
        "kernel void third(device float *x) { x[0] = x[0] * 0.1f + 0.5f; }";
    const foil_buffer_desc desc = {.length = 4, .data = &(float){3}};
    foil_library *library = NULL;
    float result = 0;
    if (foil_device_open(&(foil_device_desc){.backend = "emulator"}, &device) == FOIL_OK &&
        foil_buffer_create(device, &desc, &buffer) == FOIL_OK &&
        foil_library_from_source(device, source, &library) == FOIL_OK &&
        foil_pipeline_from_kernel(library, "third", &pipeline) == FOIL_OK &&
        launch_and_read(&result) == FOIL_OK)
        printf("%s\n", result == 0.8F ? "right" : "wrong");
    else
        printf("error: %s\n", foil_last_error());
    foil_library_release(library);
}

static void release_objects(void) {
    foil_pipeline_release(pipeline);
    foil_buffer_release(buffer);
    foil_device_close(device);
}

typedef struct {
    pid_t id;
    const char *output;
} child;

static const char *own_cache(void) {
    return test_format("%s/cache", test_directory());
}

/* Each setting is NAME=value, or a NAME to unset; the list ends with NULL. */
static child start(void (*program)(void), const char *const *settings) {
    static int count;
    const char *output = test_format("%s/output-%d", test_directory(), count++);
    const char *cache = own_cache();
    fflush(NULL);
    const pid_t id = fork();
    REQUIRE(id >= 0);
    if (id > 0)
        return (child){id, output};
    if (!freopen(output, "w", stdout) || dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    setenv("FOIL_CACHE_DIR", cache, 1);
    for (; *settings; settings++)
        (void)(strchr(*settings, '=') ? putenv((char *)*settings) : unsetenv(*settings));
    program();
    release_objects();
    exit(EXIT_SUCCESS);
}

/* All that the child wrote to either stream. */
static const char *finish(child process) {
    int outcome = -1;
    waitpid(process.id, &outcome, 0);
    CHECK_INT(outcome, 0);
    const char *output = test_defer(free, file_read(process.output, NULL));
    return output ? output : "";
}

#define RUN(program, ...) finish(start(program, (const char *const[]){__VA_ARGS__, NULL}))

static void check_one_message(const char *output, const char *part) {
    CHECK_CONTAINS(output, "error: ");
    CHECK_CONTAINS(output, part);
    CHECK_MSG(strchr(output, '\n') == strrchr(output, '\n'), "several lines: %s", output);
}

TEST(no_opencl_driver_names_the_package) {
    check_one_message(
        RUN(compute, test_format("OCL_ICD_VENDORS=%s", test_directory()), "OCL_ICD_FILENAMES"),
        "pocl-opencl-icd");
}

TEST(no_clang_is_named) {
    const char *missing = test_format("%s/clang", test_directory());
    check_one_message(RUN(compute, test_format("FOIL_CLANG=%s", missing)), missing);
}

TEST(a_cache_that_cannot_be_written_only_costs_time) {
    const char *blocker = test_write_file("a file", "");
    CHECK_STR(RUN(compute, test_format("FOIL_CACHE_DIR=%s/cache", blocker)), "right\n");
}

/* A disk that fills up or a machine that stops can leave any of these. */
static size_t damage_cache(int way) {
    glob_t found = {0};
    glob(test_format("%s/*/*", own_cache()), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        size_t size = 0;
        char *contents = test_defer(free, file_read(found.gl_pathv[i], &size));
        REQUIRE(contents);
        for (size_t at = size / 2; at < size && way == 0; at += size / 64 + 1)
            contents[at] ^= 0x55;
        CHECK(file_write_atomic(found.gl_pathv[i], contents, way == 0 ? size : size / 2));
    }
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void compute_and_count_children(void) {
    compute();
    puts(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD ? "no compiler" : "compiled");
}

TEST(a_damaged_cache_is_rebuilt_and_a_warm_run_starts_no_compiler) {
    CHECK_STR(RUN(compute_and_count_children, NULL), "right\ncompiled\n");
    for (int way = 0; way < 2; way++) {
        CHECK(damage_cache(way) > 0);
        CHECK_STR(RUN(compute_and_count_children, NULL), "right\ncompiled\n");
        CHECK_STR(RUN(compute_and_count_children, NULL), "right\nno compiler\n");
    }
}

static void compute_and_measure_cache(void) {
    foil_cache_info info;
    compute();
    for (int pass = 0; pass < 2 && foil_cache_get_info(&info) == FOIL_OK; pass++) {
        puts(info.bytes == 0 ? "empty" : info.bytes <= info.limit ? "within" : "beyond");
        foil_free(info.directory);
        foil_cache_clear();
    }
}

TEST(the_cache_keeps_to_its_limit_and_clears_only_its_own_files) {
    const char *other = test_write_file("cache/notes.txt", "mine");
    CHECK_STR(RUN(compute_and_measure_cache, "FOIL_CACHE_LIMIT=100K"), "right\nwithin\nempty\n");
    CHECK(file_exists(other));
    check_one_message(RUN(compute, "FOIL_CACHE_LIMIT=lots"), "FOIL_CACHE_LIMIT");
}

TEST(neither_a_home_nor_a_usable_tmpdir_is_needed) {
    CHECK_STR(RUN(compute, "HOME", "XDG_CACHE_HOME", "FOIL_CACHE_DIR", "PATH",
                  test_format("TMPDIR=%s/not there", test_directory())),
              "right\n");
}

/* A clang that first runs `prelude`. Its parent is the compiler's process. */
static const char *wrapped_clang(const char *prelude) {
    const char *path = test_write_file(
        "clang", test_format("#!/bin/sh\n%s\nexec '%s' \"$@\"\n", prelude, FOIL_CLANG));
    REQUIRE(chmod(path, S_IRWXU) == 0);
    return test_format("FOIL_CLANG=%s", path);
}

TEST(a_compiler_that_is_killed_once_is_started_again) {
    CHECK_STR(
        RUN(compute, wrapped_clang("mkdir \"$0.killed\" 2>/dev/null && kill -9 $PPID && exit")),
        "right\n");
    CHECK(file_exists(test_format("%s/clang.killed", test_directory())));
}

TEST(a_compiler_that_is_always_killed_is_an_error) {
    check_one_message(RUN(compute, wrapped_clang("kill -9 $PPID; exit")), "signal 9");
    check_one_message(RUN(compute, wrapped_clang("kill -9 $$")), "signal");
}

TEST(sixteen_processes_fill_one_cache_at_once) {
    child children[16];
    for (int i = 0; i < FOIL_COUNT(children); i++)
        children[i] = start(compute, (const char *const[]){NULL});
    for (int i = 0; i < FOIL_COUNT(children); i++)
        CHECK_STR(finish(children[i]), "right\n");
    CHECK_STR(RUN(compute_and_count_children, NULL), "right\nno compiler\n");
}

static const char *shared_cache(void) {
    const char *directory = getenv("FOIL_CACHE_DIR");
    return directory ? test_format("FOIL_CACHE_DIR=%s", directory) : NULL;
}

static void fork_after_use(void) {
    float result = 0;
    compute();
    fflush(stdout);
    const pid_t id = fork();
    if (id == 0) {
        foil_device *fresh = NULL;
        if (launch_and_read(&result) == FOIL_ERROR_UNAVAILABLE &&
            strstr(foil_last_error(), "fork") &&
            foil_device_open(&(foil_device_desc){.backend = "emulator"}, &fresh) != FOIL_OK &&
            strstr(foil_last_error(), "fork"))
            puts("child refused");
        release_objects();
        fflush(stdout);
        _exit(EXIT_SUCCESS); /* at exit, a leak checker would look for the parent's threads */
    }
    int outcome = -1;
    waitpid(id, &outcome, 0);
    if (outcome == 0 && launch_and_read(&result) == FOIL_OK && result > 0.57F && result < 0.59F)
        puts("parent goes on");
}

TEST(a_forked_child_is_refused_and_the_parent_goes_on) {
    CHECK_STR(RUN(fork_after_use, shared_cache()), "right\nchild refused\nparent goes on\n");
}

static void on_signal(int number) {
    _exit(number);
}

static void compute_in_an_odd_state(void) {
    enum { SIGNALS = 32 };
    struct sigaction before[SIGNALS] = {0};
    signal(SIGFPE, on_signal);
    signal(SIGCHLD, SIG_IGN);
    for (int number = 1; number < SIGNALS; number++)
        sigaction(number, NULL, &before[number]);
    setlocale(LC_ALL, "C.UTF-8");
    char locale[256];
    snprintf(locale, sizeof locale, "%s", setlocale(LC_ALL, NULL));
    fesetround(FE_TOWARDZERO);

    compute();

    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < SIGNALS; number++) {
        struct sigaction now = {0};
        sigaction(number, NULL, &now);
        if (now.sa_handler != before[number].sa_handler || sigismember(&blocked, number))
            printf("signal %d changed\n", number);
    }
    volatile float tiny = 1e-38F;
    if (fegetround() != FE_TOWARDZERO || tiny / 8 == 0)
        puts("the floating-point mode changed");
    if (strcmp(locale, setlocale(LC_ALL, NULL)) != 0 || getenv("POCL_CACHE_DIR"))
        puts("the locale or the environment changed");
}

TEST(signal_handlers_locale_and_float_mode_are_left_as_found_and_do_not_matter) {
    CHECK_STR(RUN(compute_in_an_odd_state, "POCL_CACHE_DIR"), "right\n");
}
