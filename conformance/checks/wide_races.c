/* `race` on random programs in which runs of threads access memory together, against a comparison
 * of every pair of accesses. These take the paths that check a whole SIMD-group at once. */
#include "conformance/checks/checked.h"

enum { GROUPS = 2, GROUP_SIZE = 64, THREADS = GROUPS * GROUP_SIZE, STEPS = 4, BYTES = 8192 };

static const char source[] =
    "#include <metal_stdlib>\n"
    "using namespace metal;\n"
    "struct Step { uint first, count, size, writes, byte, stride, sync; };\n"
    "#define ACT(space, memory)                                                      \\\n"
    "    for (uint i = 0; i < 4; i++) {                                              \\\n"
    "        Step s = steps[i];                                                      \\\n"
    "        space uchar *at = memory + (s.byte + (me - s.first) * s.stride);        \\\n"
    "        uint kind = me - s.first < s.count ? 2 * s.size + s.writes : 0;         \\\n"
    "        if (kind == 2) sum += *at;                                              \\\n"
    "        if (kind == 3) *at = me;                                                \\\n"
    "        if (kind == 8) sum += *(space uint *)at;                                \\\n"
    "        if (kind == 9) *(space uint *)at = me;                                  \\\n"
    "        if (kind == 32) { uint4 v = *(space uint4 *)at; sum += v.x + v.y + v.z + v.w; } \\\n"
    "        if (kind == 33) *(space uint4 *)at = me;                                \\\n"
    "        if (s.sync == 0) threadgroup_barrier(mem_flags::mem_device | "
    "mem_flags::mem_threadgroup); \\\n"
    "        if (s.sync == 1) threadgroup_barrier(mem_flags::mem_none);              \\\n"
    "        if (s.sync == 2) simdgroup_barrier(mem_flags::mem_device | "
    "mem_flags::mem_threadgroup); \\\n"
    "    }\n"
    "kernel void act(constant Step *steps, device uchar *buffer, device uint *sums,\n"
    "                constant uint &in_buffer, uint me [[thread_position_in_grid]]) {\n"
    "    threadgroup uint4 tile[512];\n"
    "    uint sum = 0;\n"
    "    if (in_buffer) ACT(device, buffer) else ACT(threadgroup, (threadgroup uchar *)tile)\n"
    "    sums[me] = sum;\n"
    "}\n";

enum { SYNC_GROUP, SYNC_NO_FLAGS, SYNC_SIMDGROUP, SYNC_NONE, SYNCS };

/* `count` threads from `first` each touch `size` bytes, `stride` after those of the one before. */
typedef struct {
    uint32_t first, count, size, writes, byte, stride, sync;
} step;

static bool is_ordered(const step *steps, int early, uint32_t a, int late, uint32_t b) {
    for (int i = early; i < late; i++)
        if ((steps[i].sync == SYNC_GROUP && a / GROUP_SIZE == b / GROUP_SIZE) ||
            (steps[i].sync == SYNC_SIMDGROUP && a / 32 == b / 32))
            return true;
    return a == b;
}

static bool steps_race(const step *steps, int early, int late, bool in_buffer) {
    const step *x = &steps[early], *y = &steps[late];
    for (uint32_t i = 0; i < x->count && (x->writes || y->writes); i++) {
        for (uint32_t j = 0; j < y->count; j++) {
            const uint32_t a = x->first + i, at_a = x->byte + i * x->stride;
            const uint32_t b = y->first + j, at_b = y->byte + j * y->stride;
            if (at_a < at_b + y->size && at_b < at_a + x->size &&
                (in_buffer || a / GROUP_SIZE == b / GROUP_SIZE) &&
                !is_ordered(steps, early, a, late, b))
                return true;
        }
    }
    return false;
}

static bool has_race(const step *steps, bool in_buffer) {
    for (int late = 0; late < STEPS; late++)
        for (int early = 0; early <= late; early++)
            if (steps_race(steps, early, late, in_buffer))
                return true;
    return false;
}

static uint32_t below(uint64_t *state, uint32_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % limit;
}

/* Steps often repeat an earlier one, nearly or exactly, and lie around a page of the history. */
static step random_step(uint64_t *state, const step *earlier) {
    static const uint32_t sizes[] = {1, 4, 4, 16}, strides[] = {1, 1, 1, 1, 2, 0};
    step made = {.size = sizes[below(state, FOIL_COUNT(sizes))]};
    made.first = below(state, 2) ? 32 * below(state, THREADS / 32) : below(state, THREADS);
    made.count = 1 + below(state, THREADS - made.first);
    made.byte = (600 + below(state, 800)) / made.size * made.size;
    made.stride = made.size * strides[below(state, FOIL_COUNT(strides))];
    if (earlier && below(state, 2)) {
        made = *earlier;
        made.byte += below(state, 4) ? 0 : made.size * (made.count - below(state, 2));
        made.byte %= BYTES / 2;
    }
    made.writes = below(state, made.stride ? 2 : 8) == 0;
    made.sync = below(state, SYNCS);
    return made;
}

TEST(runs_of_threads_are_reported_exactly_if_they_race) {
    foil_device *device = checked_device("default,race");
    foil_pipeline *pipeline = checked_pipeline(device, source, "act");
    foil_buffer *buffer = checked_buffer(device, BYTES),
                *sums = checked_buffer(device, THREADS * 4);
    const int rounds = test_is_full() ? 100000 : 4000;
    int racy = 0;
    uint64_t state = 1;
    for (int round = 0; round < rounds; round++) {
        const uint32_t in_buffer = (uint32_t)round % 2;
        step steps[STEPS];
        for (int i = 0; i < STEPS; i++)
            steps[i] = random_step(&state, i ? &steps[below(&state, (uint32_t)i)] : NULL);
        const foil_argument arguments[] = {
            {.slot = 0, .bytes = steps, .length = sizeof steps},
            {.slot = 1, .buffer = buffer},
            {.slot = 2, .buffer = sums},
            {.slot = 3, .bytes = &in_buffer, .length = sizeof in_buffer}};
        OK(foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                           .groups = foil_1d(GROUPS),
                                           .group_size = foil_1d(GROUP_SIZE),
                                           .arguments = arguments,
                                           .argument_count = FOIL_COUNT(arguments)}));
        const foil_report *report = foil_reports_get(checked_reports(device), 0);
        REQUIRE_MSG((report != NULL) == has_race(steps, in_buffer), "program %d: %s", round,
                    report ? report->text : "its race was missed");
        racy += report != NULL;
    }
    CHECK(racy > rounds / 4 && racy < rounds * 3 / 4);
}
