/* Which lanes are active together under each kind of control flow. */
#include "conformance/library/launching.h"

enum { SIZE = 61, CASES = 10 };

// clang-format off
static const char source[] = HOST_MSL(
    static uint mask() {
        return uint(simd_vote::vote_t(simd_active_threads_mask()));
    }
    static uint unless_odd(uint lane) {
        if (lane & 1)
            return 0;
        return mask();
    }
    kernel void test(device uint *out, uint t [[thread_position_in_grid]],
                     uint lane [[thread_index_in_simdgroup]]) {
        out += t * 10;
        if (lane % 3 == 0)
            out[0] = mask();
        else if (lane % 3 == 1)
            out[0] = mask();
        else
            out[0] = mask();
        for (uint i = 0; i <= lane % 5; i++)
            out[1] = mask();
        for (uint i = 0;; i++) {
            if (i == lane % 4) {
                out[2] = mask();
                break;
            }
        }
        for (uint i = 0; i < 3; i++) {
            if (lane % 3 == i)
                continue;
            out[3] = mask();
        }
        switch (lane % 4) {
        case 0: out[4] = mask(); break;
        case 1:
        case 2: out[4] = mask(); break;
        default: out[4] = mask();
        }
        out[5] = unless_odd(lane);
        out[6] = lane < 7 && mask() == 0x7f ? mask() : 1;
        uint outer = 0;
        do {
            for (uint inner = 0; inner < lane % 2 + 1; inner++)
                out[7] = mask();
        } while (++outer < lane / 16 + 1);
        out[8] = mask();
        for (uint i = 0; i < 2; i++) {
            if (lane % 8 == i)
                return;
        }
        out[9] = mask();
    });
// clang-format on

/* Whether `other` was active when `lane` last wrote this result. */
static bool together(int result, int lane, int other) {
    switch (result) {
    case 0: return other % 3 == lane % 3;
    case 1: return other % 5 >= lane % 5;
    case 2: return other % 4 == lane % 4;
    case 3: return other % 3 != (lane % 3 == 2 ? 1 : 2);
    case 4: return (other % 4 + 1) / 2 == (lane % 4 + 1) / 2;
    case 5: return lane % 2 == 0 && other % 2 == 0;
    case 6: return other < (lane < 7 ? 7 : 1);
    case 7: return other / 16 >= lane / 16 && other % 2 >= lane % 2;
    case 8: return true;
    default: return lane % 8 >= 2 && other % 8 >= 2;
    }
}

TEST(lanes_part_and_rejoin_as_the_source_is_structured) {
    test_assume();
    foil_pipeline *kernel = library_kernel(source, FOIL_MATH_FAST);
    FOR_EACH_SCHEDULE {
        const uint32_t *out = library_run(kernel, SIZE, SIZE, NULL, 0, sizeof *out * SIZE * CASES);
        for (int i = 0; i < SIZE * CASES; i++) {
            const int t = i / CASES;
            uint32_t expected = 0;
            for (int other = 0; other < 32 && (t / 32 * 32) + other < SIZE; other++)
                expected |= (uint32_t)together(i % CASES, t % 32, other) << other;
            REQUIRE_MSG(out[i] == expected, "result %d of thread %d is %#x, not %#x", i % CASES, t,
                        out[i], expected);
        }
    }
}

/* Each SIMD-group waits for the next, and the last for the threadgroup before. */
static const char relay[] = HOST_MSL(kernel void test(device atomic_uint *passed,
                                                      uint group [[threadgroup_position_in_grid]],
                                                      uint s [[simdgroup_index_in_threadgroup]]) {
    const uint turn = group * 4 + 3 - s;
    if (simd_is_first()) {
        while (atomic_load_explicit(passed, memory_order_relaxed) != turn) {
        }
        atomic_store_explicit(passed, turn + 1, memory_order_relaxed);
    }
});

TEST(a_spinning_thread_lets_others_progress) {
    enum { GROUPS = 24 };
    NEED(FOIL_CAP_EXACT_MODEL);
    foil_pipeline *kernel = library_kernel(relay, FOIL_MATH_FAST);
    FOR_EACH_SCHEDULE {
        CHECK_INT(*(uint32_t *)library_run(kernel, GROUPS * 128, 128, NULL, 0, 4), GROUPS * 4);
    }
}
