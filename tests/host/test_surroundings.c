/* Bad surroundings give one clear message, or just work. Each program here is a child process. */
#include "conformance/harness/test.h"
#include "support/file.h"
#include "tests/host/child.h"

#include <errno.h>
#include <fenv.h>
#include <foil/foil.h>
#include <glob.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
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

static void release_objects(void) {
    foil_pipeline_release(pipeline);
    foil_buffer_release(buffer);
    foil_device_close(device);
}

/* Prints the result or the error, and leaves its objects for release_objects. */
static void compute_and_stay(void) {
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

static void compute(void) {
    compute_and_stay();
    release_objects();
}

static void check_one_message(const char *output, const char *part) {
    CHECK_CONTAINS(output, "error: ");
    CHECK_CONTAINS(output, part);
    CHECK_MSG(strchr(output, '\n') == strrchr(output, '\n'), "several lines: %s", output);
}

static void compute_twice(void) {
    compute();
    compute();
}

TEST(without_pocl_foil_says_so_once_and_interprets) {
    const char *vendors = test_format("OCL_ICD_VENDORS=%s", test_directory());
    const char *output = RUN(compute_twice, vendors, "OCL_ICD_FILENAMES");
    CHECK_CONTAINS(output, "foil: kernels are interpreted");
    CHECK_CONTAINS(output, "pocl-opencl-icd");
    CHECK_STR(strchr(output, '\n'), "\nright\nright\n");
    CHECK_STR(RUN(compute, vendors, "OCL_ICD_FILENAMES", "FOIL_EXECUTOR=interpreter"), "right\n");
    check_one_message(RUN(compute, vendors, "OCL_ICD_FILENAMES", "FOIL_EXECUTOR=pocl"),
                      "pocl-opencl-icd");
}

static void compute_on_two_devices(void) {
    foil_device *other = NULL; /* which keeps the same helpers alive */
    foil_device_open(&(foil_device_desc){.backend = "emulator"}, &other);
    compute_twice();
    foil_device_close(other);
}

TEST(a_cache_that_cannot_be_written_only_costs_time) {
    const char *cache = test_format("FOIL_CACHE_DIR=%s/cache", test_write_file("a file", ""));
    CHECK_STR(RUN(compute_on_two_devices, cache, "FOIL_EXECUTOR=pocl"), "right\nright\n");
}

/* A disk that fills up or a machine that stops can leave any of these. */
static size_t damage_cache(int way) {
    glob_t found = {0};
    glob(test_format("%s/*/*", child_own_cache()), 0, NULL, &found);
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
    compute_and_stay();
    puts(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD ? "no compiler" : "compiled");
    release_objects();
}

TEST(a_damaged_cache_is_rebuilt_and_a_warm_run_starts_no_compiler) {
    const char *executor = "FOIL_EXECUTOR=pocl";
    CHECK_STR(RUN(compute_and_count_children, executor), "right\ncompiled\n");
    for (int way = 0; way < 2; way++) {
        CHECK(damage_cache(way) > 0);
        CHECK_STR(RUN(compute_and_count_children, executor), "right\ncompiled\n");
        CHECK_STR(RUN(compute_and_count_children, executor), "right\nno compiler\n");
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
    CHECK_STR(RUN(compute, "HOME", "XDG_CACHE_HOME", "FOIL_CACHE_DIR", "PATH", "FOIL_EXECUTOR=pocl",
                  test_format("TMPDIR=%s/not there", test_directory())),
              "right\n");
}

static void kill_compiler_between_requests(void) {
    foil_library *library = NULL;
    compute_and_stay();
    const pid_t compiler = child_find_helper(getpid(), "foil-mslc");
    if (compiler && kill(compiler, SIGKILL) == 0 &&
        foil_library_from_source(device, "kernel void other() {}", &library) == FOIL_OK)
        puts("compiled again");
    foil_library_release(library);
    release_objects();
}

TEST(a_compiler_that_is_killed_is_started_again) {
    CHECK_STR(RUN(kill_compiler_between_requests, NULL), "right\ncompiled again\n");
}

TEST(a_compiler_that_always_dies_is_an_error_with_its_last_words) {
    test_write_file("libjansson.so.4", "");
    const char *output = RUN(compute, test_format("LD_LIBRARY_PATH=%s", test_directory()));
    check_one_message(output, "foil-mslc) ended unexpectedly");
    CHECK_CONTAINS(output, "libjansson.so.4");
}

static void compute_and_stop(void) {
    compute_and_stay();
    raise(SIGSTOP);
}

/* A stopped helper is as deaf to the end of its input as a busy one. */
TEST(helpers_end_when_their_parent_is_killed) {
    REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    const char *const settings[] = {"FOIL_EXECUTOR=pocl",
                                    test_format("TMPDIR=%s", test_directory()), NULL};
    const pid_t parent = child_start(compute_and_stop, settings).id;
    waitpid(parent, NULL, WUNTRACED);
    const pid_t helpers[] = {child_find_helper(parent, "foil-mslc"),
                             child_find_helper(parent, "foil-builder")};
    for (int i = 0; i < FOIL_COUNT(helpers); i++)
        CHECK(helpers[i] && kill(helpers[i], SIGSTOP) == 0);
    kill(parent, SIGKILL);
    waitpid(parent, NULL, 0);
    for (int i = 0; i < FOIL_COUNT(helpers) && helpers[i]; i++) {
        int outcome = 0;
        kill(helpers[i], SIGCONT); /* one that had been spared would now exit by itself */
        waitpid(helpers[i], &outcome, 0);
        CHECK(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

TEST(sixteen_processes_fill_one_cache_at_once) {
    child children[16];
    for (int i = 0; i < FOIL_COUNT(children); i++)
        children[i] = child_start(compute, (const char *const[]){NULL});
    for (int i = 0; i < FOIL_COUNT(children); i++)
        CHECK_STR(child_finish(children[i]), "right\n");
    CHECK_STR(RUN(compute_and_count_children, NULL), "right\nno compiler\n");
}

static void fork_after_use(void) {
    float result = 0;
    compute_and_stay();
    const pid_t id = fork();
    if (id == 0) {
        if (launch_and_read(&result) == FOIL_ERROR_UNAVAILABLE && strstr(foil_last_error(), "fork"))
            puts("the parent's device is refused");
        release_objects();
        foil_cache_clear();
        compute();
        _exit(EXIT_SUCCESS); /* at exit, a leak checker would look for the parent's threads */
    }
    int outcome = -1;
    waitpid(id, &outcome, 0);
    if (outcome == 0 && launch_and_read(&result) == FOIL_OK && result > 0.57F && result < 0.59F)
        puts("parent goes on");
    release_objects();
}

TEST(a_forked_child_opens_a_device_of_its_own_and_the_parent_goes_on) {
    const char *expected = "right\nthe parent's device is refused\nright\nparent goes on\n";
    const char *temporary = test_format("TMPDIR=%s", test_directory());
    CHECK_STR(RUN(fork_after_use, temporary, "FOIL_EXECUTOR=auto"), expected);
    CHECK_STR(RUN(fork_after_use, temporary, "FOIL_EXECUTOR=pocl"), expected);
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
    CHECK_STR(RUN(compute_in_an_odd_state, "POCL_CACHE_DIR", "FOIL_EXECUTOR=pocl"), "right\n");
}
