#include "conformance/harness/release.h"
#include "tests/trace/recording.h"

#include <math.h>
#include <string.h>

#define FIRST "dispatches/0/differences/0/"

static recording record_steps(const char *name, uint32_t planted_ulp) {
    enum { STEPS = 1000, COUNT = 64 };
    const recording self = start_recording(name);
    const uint32_t error[] = {617, 41, planted_ulp};
    const foil_constant constant = {
        .name = "error", .scalar = FOIL_SCALAR_UINT, .components = 3, .value = error};
    foil_pipeline *advance = NULL;
    OK(foil_pipeline_create(
        self.library,
        &(foil_pipeline_desc){.kernel = "advance", .constants = &constant, .constant_count = 1},
        &advance));
    test_defer(test_release_pipeline, advance);
    foil_buffer *state = buffer_of(&self, NULL, COUNT * sizeof(float));
    for (uint32_t step = 0; step < STEPS; step++)
        RUN(advance, COUNT, {.buffer = state}, BYTES(step));
    return self;
}

TEST(one_ulp_in_one_of_a_thousand_dispatches_is_found) {
    const recording a = record_steps("a", 0);
    const recording b = record_steps("b", 1);
    const json_t *report = diff_of(&a, &b, &exactly);
    CHECK_INT(strspn(verdicts(report), "="), 617);
    CHECK(strncmp(verdicts(report) + 617, "KII", 3) == 0);
    CHECK_STR(field(report, "dispatches/617/kernel"), "advance");
    const json_t *found = json_array_get(json_object_get(report, "dispatches"), 617);
    CHECK_STR(field(found, "differences/0/argument"), "state");
    CHECK_STR(field(found, "differences/0/element"), "[41]");
    CHECK_STR(field(found, "differences/0/a"), "154.5");
    CHECK_STR(field(found, "differences/0/b"), "154.50002");
    CHECK_STR(field(found, "differences/0/count"), "1");
    CHECK_STR(field(found, "differences/0/max_ulp"), "1");
    CHECK_STR(field(diff_of(&a, &b, NULL), "agree"), "true");
}

/* Records a kernel whose output is exactly these bytes. */
static recording record_output(const char *name, const char *kernel, const void *bytes,
                               int64_t length, const char *layout) {
    const recording self = start_recording(name);
    RUN(kernel_of(&self, kernel), length / 4,
        {.buffer = buffer_of(&self, NULL, length), .layout = layout},
        {.buffer = buffer_of(&self, bytes, length)});
    return self;
}

static json_t *diff_outputs(const char *kernel, const void *x, const void *y, int64_t length,
                            const char *layout, const foil_tolerance *tolerance) {
    static int pairs;
    pairs++;
    const recording a = record_output(test_format("a%d", pairs), kernel, x, length, layout);
    const recording b = record_output(test_format("b%d", pairs), kernel, y, length, layout);
    return diff_of(&a, &b, tolerance);
}

static bool floats_agree(float x, float y, const foil_tolerance *tolerance) {
    return strchr("=~", *verdicts(diff_outputs("copy", &x, &y, sizeof x, NULL, tolerance)));
}

TEST(floats_agree_within_any_one_limit) {
    CHECK(floats_agree(1, 1 + 0x4p-23F, NULL));
    CHECK(!floats_agree(1, 1 + 0x5p-23F, NULL));
    CHECK(floats_agree(100, 101, &(foil_tolerance){.rtol = 0.01}));
    CHECK(!floats_agree(100, 101.5F, &(foil_tolerance){.rtol = 0.01}));
    CHECK(floats_agree(100, 101.5F, &(foil_tolerance){.rtol = 0.01, .atol = 0.5}));
    CHECK(floats_agree(-0x1p-149F, 0x1p-149F, &(foil_tolerance){.ulp = 2}));
    CHECK(!floats_agree(-0x1p-149F, 0x1p-149F, &(foil_tolerance){.ulp = 1}));
}

TEST(special_floats_equal_only_their_own_kind) {
    const foil_tolerance loose = {UINT64_MAX, 1e30, 1e30};
    CHECK(floats_agree(NAN, -NAN, &exactly));
    CHECK(floats_agree(0.0F, -0.0F, &exactly));
    CHECK(!floats_agree(NAN, 1, &loose));
    CHECK(!floats_agree(0x1.fffffep127F, INFINITY, &loose));
    CHECK(!floats_agree(-INFINITY, INFINITY, &loose));
}

TEST(structs_compare_by_member_and_ignore_padding) {
    enum { SIZE = 32, SPIN = 4, POSITION = 16 };
    uint8_t a[2 * SIZE] = {0};
    uint8_t b[2 * SIZE] = {0};
    b[1] = b[8] = b[POSITION + 12] = 0xaa;
    CHECK_STR(verdicts(diff_outputs("copy_particles", a, b, sizeof a, NULL, &exactly)), "=");

    b[SIZE + SPIN + 3] = 0x3c; /* 1.0h */
    const json_t *report = diff_outputs("copy_particles", a, b, sizeof a, NULL, &exactly);
    CHECK_STR(field(report, FIRST "element"), "[1].spin[1]");
    CHECK_STR(field(report, FIRST "b"), "1");
    CHECK_STR(field(report, FIRST "max_ulp"), "15360");

    b[0] = 0xff;
    report = diff_outputs("copy_particles", a, b, sizeof a, NULL, &(foil_tolerance){.atol = 9});
    CHECK_STR(field(report, FIRST "element"), "[0].kind");
    CHECK_STR(field(report, FIRST "b"), "-1");
    CHECK_STR(field(report, FIRST "count"), "1");
}

TEST(unions_compare_by_selector_and_live_member) {
    static const char layout[] =
        "{\"union\": [null, \"uchar\", \"float\"], \"slot\": 4, \"count\": 4, \"selectors\": 16}";
    typedef struct {
        uint32_t slots[4];
        uint8_t selectors[4];
    } unions;
    const unions a = {{1, 0x0107, 0x3f800000, 5}, {0, 1, 2, 1}};
    unions b = {{2, 0x0207, 0x3f800001, 5}, {0, 1, 2, 1}};
    CHECK_STR(verdicts(diff_outputs("copy", &a, &b, sizeof a, layout, NULL)), "~");
    CHECK_STR(field(diff_outputs("copy", &a, &b, sizeof a, layout, &exactly), FIRST "element"),
              "[2].as<float>");
    b.selectors[3] = 2;
    b.slots[3] = 6;
    const json_t *report = diff_outputs("copy", &a, &b, sizeof a, layout, NULL);
    CHECK_STR(field(report, FIRST "element"), "[3].selector");
    CHECK_STR(field(report, FIRST "count"), "1");
}

TEST(bytes_that_nothing_wrote_are_ignored) {
    recording sides[2];
    for (int side = 0; side < 2; side++) {
        const float stale[4] = {7.0F + side, 7, 8.0F + side, 9.0F - side};
        const float in[2] = {1, 2};
        const recording *self = &sides[side];
        sides[side] = start_recording(side ? "b" : "a");
        RUN(kernel_of(self, "copy"), 2, {.buffer = buffer_of(self, stale, sizeof stale)},
            BYTES(in));
    }
    CHECK_STR(verdicts(diff_of(&sides[0], &sides[1], &exactly)), "=");
}

TEST(elements_count_from_the_offset_across_chunks) {
    enum { COUNT = 600000, PLACE = 524287 };
    float *in = test_alloc(COUNT * sizeof *in);
    recording sides[2];
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < COUNT; i++)
            in[i] = (float)(i + (side && i >= PLACE && i < PLACE + 3));
        const recording *self = &sides[side];
        const int64_t offset = side ? 256 : 16;
        sides[side] = start_recording(side ? "b" : "a");
        RUN(kernel_of(self, "copy"), COUNT,
            {.buffer = buffer_of(self, NULL, offset + (COUNT * sizeof *in)), .offset = offset},
            {.buffer = buffer_of(self, in, COUNT * sizeof *in)});
    }
    const json_t *report = diff_of(&sides[0], &sides[1], NULL);
    CHECK_STR(verdicts(report), "I");
    CHECK_STR(field(report, FIRST "element"), "[524287]");
    CHECK_STR(field(report, FIRST "count"), "3");
    CHECK_STR(field(report, FIRST "max_absolute"), "1.0");
    CHECK_STR(field(report, "dispatches/0/differences/1/role"), "input");
    CHECK_STR(field(report, "dispatches/0/differences/1/argument"), "in");
}

TEST(an_output_that_is_longer_on_one_side_differs) {
    const float values[3] = {1, 2, 3};
    const recording a = record_output("a", "copy", values, 8, NULL);
    const recording b = record_output("b", "copy", values, 12, NULL);
    const json_t *report = diff_of(&a, &b, NULL);
    CHECK_STR(verdicts(report), "K");
    CHECK_STR(field(report, FIRST "only_in"), "B");
    CHECK_STR(field(report, FIRST "element"), "[2]");
    CHECK_CONTAINS(field(report, "dispatches/0/notes"), "launch-differs");
}

/* A digit copies that number, and `p` runs another kernel. */
static recording record_script(const char *script) {
    const recording self = start_recording(script);
    foil_pipeline *copy = kernel_of(&self, "copy");
    foil_pipeline *other = kernel_of(&self, "copy_particles");
    for (; *script; script++) {
        const float value = *script;
        RUN(*script == 'p' ? other : copy, 1, {.buffer = buffer_of(&self, NULL, 32)}, BYTES(value));
    }
    return self;
}

static const char *align(const char *x, const char *y) {
    const recording a = record_script(x);
    const recording b = record_script(y);
    return verdicts(diff_of(&a, &b, NULL));
}

TEST(different_launches_are_aligned) {
    CHECK_STR(align("1234", "12p34"), "==B==");
    CHECK_STR(align("12345", "1245"), "==A==");
    CHECK_STR(align("p123", "1934"), "A=I=B");
    CHECK_STR(align("567", "5"), "=AA");
    CHECK_STR(align("8p", "p8"), "==");
}

TEST(a_kernel_may_have_its_own_tolerance) {
    const float x = 1;
    const float y = 1 + 0x8p-23F;
    test_defer(test_end_override, "tolerances");
    OK(foil_preference_override("tolerances", "[{\"kernel\": \"other\", \"ulp\": 0},"
                                              " {\"kernel\": \"co*\", \"ulp\": 8}]"));
    CHECK(floats_agree(x, y, NULL));
    CHECK(!floats_agree(x, y, &exactly));
    OK(foil_preference_override("tolerances", "[{\"kernel\": \"copy\", \"ignore\": true}]"));
    CHECK_STR(verdicts(diff_outputs("copy", &x, &y, sizeof x, NULL, &exactly)), "-");
}
