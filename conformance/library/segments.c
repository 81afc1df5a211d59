/* A seeded stress test of segments that diverge within a SIMD-group. Each segment makes its own
 * number of rounds, skips some and may leave early. In each round its lanes exchange tokens through
 * threadgroup memory, device memory and shuffles, and count those that arrive wrong. */
#include "conformance/harness/release.h"
#include "conformance/library/launching.h"
#include "support/number.h"

#include <stdio.h>
#include <stdlib.h>

enum { CORRECT, READ_BEFORE_WRITING, READ_ANOTHER_SEGMENT };

// clang-format off
static const char source[] = "#include <foil/kernel.h>\n" HOST_MSL(
    struct plan {
        uint seed, width, mistake;
    };
    static uint mixed(uint a, uint b) {
        uint bits = (a ^ b * 0x9e3779b1u) * 0x85ebca6bu;
        bits = (bits ^ bits >> 15) * 0xc2b2ae35u;
        return bits ^ bits >> 13;
    }
    kernel void test(device uint *memory, constant plan &p,
                     uint t [[thread_index_in_threadgroup]],
                     uint group [[threadgroup_position_in_grid]],
                     uint size [[threads_per_threadgroup]]) {
        threadgroup uint near[96];
        device uint *counts = memory + (group * size + t) * 3;
        device uint *far = memory + group * size * 3 + 2;
        const uint width = p.width, lane = t % width, first = t - lane;
        const uint live = min(width, size - first), key = mixed(p.seed, group);
        const uint fate = mixed(key, first + 1000);
        near[t] = 0;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (fate % 11 == 0)
            return;
        for (uint round = 0; round < 8 + fate / 16 % 57; round++) {
            const uint turn = mixed(fate, round), stamp = mixed(key, round);
            if (turn % 7 == 0)
                continue;
            const uint from = (lane + turn / 8) % live;
            const uint other = p.mistake == 2 ? (t + width) % size : first + from;
            const uint early_near = p.mistake == 1 ? near[other] : 0;
            const uint early_far = p.mistake == 1 ? far[other * 3] : 0;
            near[t] = stamp + t;
            far[t * 3] = stamp - t;
            foil::sub_group_barrier(width);
            uint errors = (p.mistake == 1 ? early_near : near[other]) != stamp + other;
            errors += (p.mistake == 1 ? early_far : far[other * 3]) != stamp - other;
            foil::sub_group_barrier(width);
            if (turn & 64)
                errors += foil::shfl(turn + lane, from, width) != turn + from;
            else
                errors +=
                    foil::sub_group_ballot(lane == turn % live, width) != 1ul << turn % live;
            errors += popcount(foil::sub_group_ballot(true, width)) != live;
            counts[0] += 4;
            counts[1] += errors;
            if (turn % 61 == 0)
                break;
            if (turn % 67 == 0)
                return;
        }
    });
// clang-format on

typedef struct {
    int64_t checks, errors;
} tally;

/* One launch for each width and group size. */
static tally run_round(foil_pipeline *kernel, uint32_t seed, uint32_t mistake, int groups) {
    static const int sizes[] = {1, 29, 32, 69};
    const int64_t most = sizeof(uint32_t) * 3 * groups * sizes[FOIL_COUNT(sizes) - 1];
    tally total = {0};
    foil_buffer *memory = NULL;
    OK(foil_buffer_create(test_device(),
                          &(foil_buffer_desc){.length = most, .storage = FOIL_STORAGE_SHARED},
                          &memory));
    test_defer(test_release_buffer, memory);
    for (int i = 0; i < 6 * FOIL_COUNT(sizes); i++) {
        const uint32_t plan[] = {(seed * 100) + (uint32_t)i, 1U << (i % 6), mistake};
        void *mapped = NULL;
        OK(foil_buffer_fill(memory, 0, most, 0, NULL));
        OK(foil_launch(&(foil_launch_desc){
            .pipeline = kernel,
            .groups = foil_1d(groups),
            .group_size = foil_1d(sizes[i / 6]),
            HOST_ARGUMENTS({.buffer = memory},
                           {.slot = 1, .bytes = plan, .length = sizeof plan})}));
        const foil_status status = foil_buffer_map(memory, &mapped);
        if (status == FOIL_ERROR_FAULT && mistake)
            return (tally){1, 1};
        OK(status);
        for (int t = 0; t < groups * sizes[i / 6]; t++) {
            total.checks += ((const uint32_t *)mapped)[3 * t];
            total.errors += ((const uint32_t *)mapped)[(3 * t) + 1];
        }
    }
    return total;
}

static void stress(foil_pipeline *kernel, double wanted, int groups) {
    tally total = {0};
    for (uint32_t seed = 1; (double)total.checks < wanted; seed++) {
        const tally round = run_round(kernel, seed, CORRECT, groups);
        REQUIRE_MSG(round.checks > 0 && round.errors == 0, "seed %u: %lld errors in %lld checks",
                    seed, (long long)round.errors, (long long)round.checks);
        total.checks += round.checks;
    }
    printf("# %lld checks\n", (long long)total.checks);
}

static foil_pipeline *stress_kernel(void) {
    NEED(FOIL_CAP_SUB_GROUPS_PARTITIONABLE);
    NEED_LANGUAGE(3, 2);
    test_assume();
    return library_kernel(source, FOIL_MATH_FAST);
}

TEST(diverging_segments_exchange_without_error) {
    foil_pipeline *kernel = stress_kernel();
    FOR_EACH_SCHEDULE {
        stress(kernel, 1e7, 50);
    }
}

/* FOIL_STRESS_CHECKS sets how many. */
FULL_TEST(and_keep_doing_so) {
    const char *text = getenv("FOIL_STRESS_CHECKS");
    double wanted = 1e9;
    REQUIRE(!text || number_parse_double(text, &wanted));
    stress(stress_kernel(), wanted, 1000);
}

TEST(the_controls_fail) {
    foil_pipeline *kernel = stress_kernel();
    test_allow_report(FOIL_CHECK_RACE);
    FOR_EACH_SCHEDULE {
        CHECK(run_round(kernel, 1, READ_BEFORE_WRITING, 4).errors > 0);
        CHECK(run_round(kernel, 1, READ_ANOTHER_SEGMENT, 4).errors > 0);
    }
}
