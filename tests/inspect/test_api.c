/* Watches and coverage through the C API, on sources that are given as strings. */
#include "conformance/harness/test.h"
#include "support/file.h"
#include "tests/host/child.h"

#include <foil/foil.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char doubles[] = "kernel void doubles(uint i [[thread_position_in_grid]]) {\n"
                              "    uint twice = 2 * i;\n"
                              "}\n";
static const char rests[] = "kernel void rests() {\n}\n";

static foil_device *device;
static foil_pipeline *pipeline;

static void must(foil_status status) {
    if (status == FOIL_OK)
        return;
    printf("error: %s\n", foil_last_error());
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

static void set_up(void) {
    foil_library *library = NULL, *unused = NULL;
    must(foil_device_open(&(foil_device_desc){.backend = "emulator"}, &device));
    must(foil_library_from_source(device, doubles, &library));
    must(foil_library_from_source(device, rests, &unused));
    must(foil_pipeline_from_kernel(library, "doubles", &pipeline));
    foil_library_release(unused);
    foil_library_release(library);
}

static void launch(void) {
    must(foil_launch(&(foil_launch_desc){.pipeline = pipeline, .threads = {1, {3}}}));
    must(foil_device_wait(device));
}

static void hear(const char *line, void *context) {
    printf("%s %s\n", (const char *)context, line);
}

static void change_watches(void) {
    set_up();
    launch();
    must(foil_device_set_option(device, "watch", "program_source:2"));
    must(foil_device_set_option(device, "watch_thread", "2"));
    launch();
    must(foil_device_set_watch_handler(device, hear, "heard"));
    must(foil_device_set_option(device, "watch_thread", "1"));
    launch();
    must(foil_device_set_option(device, "watch", NULL));
    launch();
    foil_pipeline_release(pipeline);
    foil_device_close(device);
}

TEST(a_watch_comes_and_goes_between_launches) {
    CHECK_STR(RUN(change_watches, "FOIL_VERBOSE"),
              "program_source:2: thread (2, 0, 0): i = 2, twice = 4\n"
              "heard program_source:2: thread (1, 0, 0): i = 1, twice = 2\n");
}

static void launch_and_vanish(void) {
    set_up();
    launch();
    launch();
    _exit(EXIT_SUCCESS);
}

/* The text of the source whose record has this line. */
static const char *source_with(const char *records, const char *line) {
    const char *found = strstr(records, line);
    REQUIRE_MSG(found, "no '%s' in %s", line, records);
    while (strncmp(found, "\nSF:", strlen("\nSF:")) != 0)
        found--;
    found += strlen("\nSF:");
    return test_defer(free, file_read(test_format("%.*s", (int)strcspn(found, "\n"), found), NULL));
}

TEST(counts_outlive_a_process_that_never_exits_properly) {
    const char *path = test_format("%s/kernels.info", test_directory());
    CHECK_STR(RUN(launch_and_vanish, test_format("FOIL_COVERAGE=%s", path)), "");
    char *summary = NULL;
    REQUIRE(foil_coverage_finish(path, &summary) == FOIL_OK);
    CHECK_CONTAINS(summary, "covered 1 of 2 kernels, 3 of 5 lines");
    CHECK_CONTAINS(summary, "2 launches, 6 threads");
    foil_free(summary);
    const char *records = test_defer(free, file_read(path, NULL));
    CHECK_STR(source_with(records, "FNDA:6,doubles\n"), doubles);
    CHECK_STR(source_with(records, "FNDA:0,rests\n"), rests);
}
