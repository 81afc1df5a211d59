/* `race` on random programs, against a comparison of every pair of accesses. */
#include "conformance/checks/checked.h"

enum { GROUPS = 2, GROUP_SIZE = 64, PHASES = 4, MAX_ACCESSES = 6, BYTES = 16 };

static const char source[] =
    "#include <metal_stdlib>\n"
    "using namespace metal;\n"
    "struct Access { uint who, phase, kind, byte; };\n"
    "struct Program { Access accesses[6]; uint syncs[4], count; };\n"
    "kernel void act(constant Program &program, device uchar *memory, device uint *sums,\n"
    "                uint me [[thread_position_in_grid]]) {\n"
    "    for (uint phase = 0; phase < 4; phase++) {\n"
    "        for (uint i = 0; i < program.count; i++) {\n"
    "            Access a = program.accesses[i];\n"
    "            if (a.who != me || a.phase != phase) continue;\n"
    "            device uchar *at = memory + a.byte;\n"
    "            device atomic_uint *word = (device atomic_uint *)at;\n"
    "            if (a.kind == 0) sums[me] += *at;\n"
    "            if (a.kind == 1) sums[me] += *(device uint *)at;\n"
    "            if (a.kind == 2) sums[me] += atomic_load_explicit(word, memory_order_relaxed);\n"
    "            if (a.kind == 3) atomic_fetch_add_explicit(word, 1, memory_order_relaxed);\n"
    "            if (a.kind == 4) *at = i;\n"
    "            if (a.kind == 5) *(device uint2 *)at = i;\n"
    "        }\n"
    "        uint sync = program.syncs[phase];\n"
    "        if (sync == 0) threadgroup_barrier(mem_flags::mem_device);\n"
    "        if (sync == 1) threadgroup_barrier(mem_flags::mem_threadgroup);\n"
    "        if (sync == 2) simdgroup_barrier(mem_flags::mem_device);\n"
    "        if (sync == 3 && me % 32 < 2 || sync == 4 && me % 32 > 0)\n"
    "            atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst,\n"
    "                                thread_scope_simdgroup);\n"
    "    }\n"
    "}\n";

static const struct {
    uint32_t size;
    bool writes, is_atomic;
} kinds[] = {{1, false, false}, {4, false, false}, {4, false, true},
             {4, true, true},   {1, true, false},  {8, true, false}};

enum { SYNC_GROUP, SYNC_WRONG_FLAG, SYNC_SIMDGROUP, SYNC_LOW_LANES, SYNC_HIGH_LANES, SYNCS };

typedef struct {
    uint32_t who, phase, kind, byte;
} access_step;

typedef struct {
    access_step accesses[MAX_ACCESSES];
    uint32_t syncs[PHASES], count;
} program;

static bool meet(uint32_t sync, uint32_t a, uint32_t b) {
    const bool same_simdgroup = a / 32 == b / 32;
    switch (sync) {
    case SYNC_GROUP: return a / GROUP_SIZE == b / GROUP_SIZE;
    case SYNC_SIMDGROUP: return same_simdgroup;
    case SYNC_LOW_LANES: return same_simdgroup && a % 32 < 2 && b % 32 < 2;
    case SYNC_HIGH_LANES: return same_simdgroup && a % 32 > 0 && b % 32 > 0;
    default: return false;
    }
}

static bool happens_before(const program *p, access_step a, access_step b) {
    bool knows[PHASES][GROUPS * GROUP_SIZE] = {0};
    knows[a.phase][a.who] = true;
    for (uint32_t phase = a.phase; phase < b.phase; phase++)
        for (uint32_t from = 0; from < GROUPS * GROUP_SIZE; from++)
            for (uint32_t to = 0; knows[phase][from] && to < GROUPS * GROUP_SIZE; to++)
                knows[phase + 1][to] |= from == to || meet(p->syncs[phase], from, to);
    return knows[b.phase][b.who];
}

static bool has_race(const program *p) {
    for (uint32_t i = 0; i < p->count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            const access_step a = p->accesses[i];
            const access_step b = p->accesses[j];
            if (a.byte < b.byte + kinds[b.kind].size && b.byte < a.byte + kinds[a.kind].size &&
                (kinds[a.kind].writes || kinds[b.kind].writes) &&
                !(kinds[a.kind].is_atomic && kinds[b.kind].is_atomic) && !happens_before(p, a, b) &&
                !happens_before(p, b, a))
                return true;
        }
    }
    return false;
}

static uint32_t below(uint64_t *state, uint32_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % limit;
}

static program random_program(uint64_t *state) {
    static const uint32_t threads[] = {0, 1, 2, 0, 1, 2, 32, 33, 64};
    program p = {.count = 2 + below(state, MAX_ACCESSES - 1)};
    for (int phase = 0; phase < PHASES; phase++)
        p.syncs[phase] = below(state, SYNCS);
    for (uint32_t i = 0; i < p.count; i++) {
        access_step *step = &p.accesses[i];
        step->who = threads[below(state, FOIL_COUNT(threads))];
        step->phase = below(state, PHASES);
        step->kind = below(state, FOIL_COUNT(kinds));
        step->byte = below(state, BYTES / kinds[step->kind].size) * kinds[step->kind].size;
    }
    return p;
}

TEST(a_program_is_reported_exactly_if_it_has_a_race) {
    NEED_LANGUAGE(3, 2);
    foil_device *device = checked_device("race");
    foil_pipeline *pipeline = checked_pipeline(device, source, "act");
    foil_buffer *memory = checked_buffer(device, BYTES);
    foil_buffer *sums = checked_buffer(device, GROUPS * GROUP_SIZE * 4);
    const int rounds = test_is_full() ? 50000 : 2000;
    int racy = 0;
    uint64_t state = 1;
    for (int round = 0; round < rounds; round++) {
        const program p = random_program(&state);
        const foil_argument arguments[] = {{.slot = 0, .bytes = &p, .length = sizeof p},
                                           {.slot = 1, .buffer = memory},
                                           {.slot = 2, .buffer = sums}};
        OK(foil_device_set_option(device, "seed", test_format("%d", round % 3)));
        OK(foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                           .groups = foil_1d(GROUPS),
                                           .group_size = foil_1d(GROUP_SIZE),
                                           .arguments = arguments,
                                           .argument_count = FOIL_COUNT(arguments)}));
        const foil_report *report = foil_reports_get(checked_reports(device), 0);
        REQUIRE_MSG((report != NULL) == has_race(&p), "program %d: %s", round,
                    report ? report->text : "its race was missed");
        racy += report != NULL;
    }
    CHECK(racy > rounds / 4 && racy < rounds * 3 / 4);
}
