/* Reports as the C API gives them, and the checks that need more than one command. */
#include "conformance/checks/checked.h"

#include <foil/testing.h>
#include <string.h>

static const char source[] =
    "#include <metal_stdlib>\n"
    "static void put(device uint *to, uint at, uint value) {\n"
    "    to[at] = value;\n"
    "}\n"
    "kernel void copy(const device uint *from, device uint *to,\n"
    "                 uint i [[thread_position_in_grid]]) {\n"
    "    put(to, i, from[i]);\n"
    "}\n"
    "kernel void count(device uint *x, uint i [[thread_position_in_grid]]) {\n"
    "    for (uint n = x[0]; n != 1; n += 2) {}\n"
    "    x[i + 1] = i;\n"
    "}\n";

static void copy(foil_pipeline *pipeline, foil_buffer *from, foil_buffer *to, int64_t count,
                 bool concurrent) {
    const foil_argument arguments[] = {{.slot = 0, .buffer = from}, {.slot = 1, .buffer = to}};
    OK(foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                       .threads = foil_1d(count),
                                       .group_size = foil_1d(4),
                                       .arguments = arguments,
                                       .argument_count = 2,
                                       .concurrent = concurrent}));
}

static const foil_report *only_report(foil_device *device, foil_check kind) {
    const foil_reports *reports = checked_reports(device);
    REQUIRE_MSG(foil_reports_count(reports) == 1, "there are %d reports",
                (int)foil_reports_count(reports));
    CHECK_INT(foil_reports_get(reports, 0)->kind, kind);
    return foil_reports_get(reports, 0);
}

static void check_silent(foil_device *device) {
    const foil_report *report = foil_reports_get(checked_reports(device), 0);
    CHECK_MSG(!report, "%s", report->text);
}

static void count_calls(const foil_report *report, void *calls) {
    (void)report;
    ++*(int *)calls;
}

TEST(a_site_has_one_report_that_counts_every_launch) {
    foil_device *device = checked_device("default");
    int *calls = test_alloc(sizeof *calls);
    OK(foil_device_set_report_handler(device, count_calls, calls));
    foil_pipeline *pipeline = checked_pipeline(device, source, "copy");
    for (int i = 0; i < 2; i++)
        copy(pipeline, checked_buffer(device, 4000), checked_buffer(device, 20), 1000, false);
    const foil_report *report = only_report(device, FOIL_CHECK_OUT_OF_BOUNDS);
    CHECK_INT(*calls, 1);
    CHECK_STR(report->kernel, "copy");
    CHECK_INT(report->count, 2 * 995);
    CHECK_CONTAINS(report->text, "1990 times");
    CHECK_CONTAINS(report->text, "    3 |     to[at] = value;\n");
    CHECK_INT(report->thread[0], 5);
    CHECK_INT(report->group[0], 1);
    REQUIRE(report->frame_count == 2);
    CHECK_STR(report->frames[0].file, "test.metal");
    CHECK_STR(report->frames[0].function, "put");
    CHECK_INT(report->frames[1].line, 7);
    check_silent(device);
}

TEST(an_unbound_parameter_is_a_fault_when_accessed) {
    foil_device *device = checked_device("default");
    copy(checked_pipeline(device, source, "copy"), NULL, checked_buffer(device, 4), 1, false);
    CHECK_CONTAINS(only_report(device, FOIL_CHECK_OUT_OF_BOUNDS)->message, "'from'");
}

static void count(foil_device *device, foil_buffer *x) {
    OK(foil_launch(&(foil_launch_desc){.pipeline = checked_pipeline(device, source, "count"),
                                       .threads = foil_1d(3),
                                       .group_size = foil_1d(1),
                                       .arguments = &(foil_argument){.buffer = x},
                                       .argument_count = 1}));
}

static void check_timeout(const char *seconds) {
    foil_device *device = checked_device("default");
    OK(foil_device_set_option(device, "timeout", seconds));
    foil_buffer *x = checked_buffer(device, 16);
    count(device, x);
    CHECK_INT(only_report(device, FOIL_CHECK_TIMEOUT)->frames[0].line, 10);

    uint32_t values[4] = {1};
    OK(foil_buffer_write(x, 0, values, sizeof values, NULL));
    count(device, x);
    OK(foil_buffer_read(x, 0, values, sizeof values, NULL));
    CHECK_INT(values[3], 2);
}

TEST(the_device_works_after_a_timeout) {
    check_timeout("0.05");
}

FULL_TEST(an_endless_loop_reaches_the_limit_on_steps) {
    check_timeout(NULL);
}

TEST(concurrent_launches_race_unless_a_barrier_parts_them) {
    foil_device *device = checked_device("race");
    foil_pipeline *pipeline = checked_pipeline(device, source, "copy");
    foil_buffer *a = checked_buffer(device, 32);
    foil_buffer *b = checked_buffer(device, 32);
    foil_buffer *c = checked_buffer(device, 32);
    foil_buffer *d = checked_buffer(device, 32);

    copy(pipeline, a, b, 8, true);
    copy(pipeline, a, d, 8, true);
    copy(pipeline, b, c, 8, true);
    CHECK_STR(only_report(device, FOIL_CHECK_RACE)->message,
              "read of element 0 of 'from' races with a write by a concurrent launch");

    copy(pipeline, b, c, 8, true);
    copy(pipeline, a, b, 8, true);
    CHECK_STR(only_report(device, FOIL_CHECK_RACE)->message,
              "write of element 0 of 'to' races with a read by a concurrent launch");

    copy(pipeline, a, b, 8, true);
    foil_queue *queue = NULL;
    OK(foil_queue_default(device, &queue));
    OK(foil_queue_barrier(queue));
    copy(pipeline, b, c, 8, true);
    copy(pipeline, c, a, 8, false);
    check_silent(device);
}

TEST(copies_carry_what_was_never_written) {
    foil_device *device = checked_device("uninitialized");
    foil_pipeline *pipeline = checked_pipeline(device, source, "copy");
    foil_buffer *partial = checked_buffer(device, 32);
    foil_buffer *moved = checked_buffer(device, 32);
    foil_buffer *out = checked_buffer(device, 32);
    OK(foil_buffer_poison(partial, 0, 32, NULL));
    copy(pipeline, moved, partial, 5, false);
    OK(foil_buffer_copy(moved, 0, partial, 0, 32, NULL));
    copy(pipeline, moved, out, 5, false);
    check_silent(device);
    copy(pipeline, moved, out, 8, false);
    const foil_report *report = only_report(device, FOIL_CHECK_UNINITIALIZED);
    CHECK_INT(report->thread[0], 5);
    CHECK_INT(report->count, 3);
}

static void end_suppression(void *unused) {
    (void)unused;
    foil_preference_override("suppress", NULL);
}

TEST(rules_suppress_by_kind_kernel_and_line) {
    static const struct {
        const char *rule;
        int reports;
    } cases[] = {
        {"\"kind\": \"out-of-bounds\"", 0},
        {"\"kind\": \"race\"", 1},
        {"\"kind\": \"all\", \"kernel\": \"co*y\", \"reason\": \"known\"", 0},
        {"\"kind\": \"all\", \"kernel\": \"co\"", 1},
        {"\"kind\": \"all\", \"file\": \"*.metal\", \"line\": 3", 0},
        {"\"kind\": \"all\", \"line\": \"test.metal:7\"", 0},
        {"\"kind\": \"all\", \"line\": \"other.metal:7\"", 1},
        {"\"kind\": \"all\", \"line\": 4", 1},
    };
    foil_device *device = checked_device("default");
    foil_pipeline *pipeline = checked_pipeline(device, source, "copy");
    foil_buffer *from = checked_buffer(device, 8);
    foil_buffer *to = checked_buffer(device, 4);
    test_defer(end_suppression, device);
    for (int i = 0; i < FOIL_COUNT(cases); i++) {
        OK(foil_preference_override("suppress", test_format("[{%s}]", cases[i].rule)));
        copy(pipeline, from, to, 2, false);
        CHECK_MSG(foil_reports_count(checked_reports(device)) == cases[i].reports, "%s",
                  cases[i].rule);
    }
}

TEST(a_malformed_rule_is_refused) {
    static const char *const cases[][2] = {
        {"{\"kind\": \"race\"}", "must be a list"},
        {"[{\"kind\": \"race\"}, {\"kind\": \"rase\"}]", "rule 2"},
        {"[{\"kernel\": \"copy\"}]", "needs a 'kind'"},
        {"[{\"kind\": \"race\", \"kernal\": \"copy\"}]", "no key 'kernal'"},
        {"[{\"kind\": \"race\", \"line\": 0}]", "'line' must be"},
        {"[{\"kind\": \"timeout\"}]", "cannot be suppressed"},
    };
    foil_device *device = checked_device("default");
    test_defer(end_suppression, device);
    for (int i = 0; i < FOIL_COUNT(cases); i++) {
        OK(foil_preference_override("suppress", cases[i][0]));
        foil_buffer *buffer = NULL;
        FAILS(foil_buffer_create(device, &(foil_buffer_desc){.length = 1}, &buffer),
              FOIL_ERROR_INVALID, cases[i][1]);
    }
}

TEST(a_mismatch_suggests_the_checks_that_are_off) {
    const uint32_t one = 1;
    foil_device *device = checked_device("default");
    foil_buffer *zero = checked_buffer(device, sizeof one);
    FAILS(foil_expect_buffer(zero, FOIL_SCALAR_UINT, &one, sizeof one, NULL), FOIL_ERROR_MISMATCH,
          "--checks all");
    OK(foil_device_set_option(device, "checks", "all"));
    FAILS(foil_expect_buffer(zero, FOIL_SCALAR_UINT, &one, sizeof one, NULL), FOIL_ERROR_MISMATCH,
          "expected 1");
    CHECK(!strstr(foil_last_error(), "--checks all"));
}

TEST(only_the_first_launch_of_a_pipeline_is_sampled) {
    foil_device *device = checked_device("default");
    foil_pipeline *pipeline = checked_pipeline(device,
                                               "kernel void k(device uint *x) {\n"
                                               "    threadgroup uint s[2];\n"
                                               "    x[1] = s[x[0]];\n"
                                               "}\n",
                                               "k");
    const foil_argument argument = {.slot = 0, .buffer = checked_buffer(device, 8)};
    const foil_launch_desc desc = {
        .pipeline = pipeline, .threads = foil_1d(1), .arguments = &argument, .argument_count = 1};
    OK(foil_launch(&desc));
    CHECK(only_report(device, FOIL_CHECK_UNINITIALIZED)->is_warning);
    OK(foil_launch(&desc));
    check_silent(device);
}

/* Its first fault is delivered while it runs, and the rest at its end. */
TEST(a_long_launch_counts_each_fault_once) {
    foil_device *device = checked_device("default");
    OK(foil_device_set_option(device, "timeout", "0.5"));
    foil_pipeline *pipeline = checked_pipeline(device,
                                               "kernel void k(device uint *x) {\n"
                                               "    x[1] = 1;\n"
                                               "    for (;;) {}\n"
                                               "}\n",
                                               "k");
    const foil_argument argument = {.slot = 0, .buffer = checked_buffer(device, 4)};
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = pipeline, .threads = foil_1d(3), .arguments = &argument, .argument_count = 1}));
    const foil_reports *reports = checked_reports(device);
    REQUIRE(foil_reports_count(reports) == 2);
    CHECK_INT(foil_reports_get(reports, 0)->count, 3);
    CHECK_INT(foil_reports_get(reports, 1)->kind, FOIL_CHECK_TIMEOUT);
}
