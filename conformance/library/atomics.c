/* Atomics under contention from many threadgroups. Every result is the same in any order. */
#include "conformance/library/launching.h"

enum { GROUP = 50, THREADS = 40 * GROUP };

typedef struct {
    int32_t sum, difference, least, greatest;
    uint32_t unsigned_greatest, cleared, set, flipped, swapped, looped, tickets, winners;
} integers;

// clang-format off
static const char integer_source[] = HOST_MSL(
    struct totals {
        atomic_int sum, difference, least, greatest;
        atomic_uint unsigned_greatest, cleared, set, flipped, swapped, looped, tickets, winners;
    };
    template <typename Totals> void update(Totals all, int x, uint t) {
        const auto relaxed = memory_order_relaxed;
        atomic_fetch_add_explicit(&all->sum, x, relaxed);
        atomic_fetch_sub_explicit(&all->difference, x, relaxed);
        atomic_fetch_min_explicit(&all->least, x, relaxed);
        atomic_fetch_max_explicit(&all->greatest, x, relaxed);
        atomic_fetch_max_explicit(&all->unsigned_greatest, uint(x), relaxed);
        atomic_fetch_or_explicit(&all->set, 1u << t % 20, relaxed);
        atomic_fetch_and_explicit(&all->cleared, 0xffu, relaxed);
        atomic_fetch_xor_explicit(&all->flipped, uint(x), relaxed);
        if (atomic_exchange_explicit(&all->swapped, 7u, relaxed) == 0)
            atomic_fetch_add_explicit(&all->winners, 1u, relaxed);
        uint seen = atomic_load_explicit(&all->looped, relaxed);
        while (!atomic_compare_exchange_weak_explicit(&all->looped, &seen, seen + 3, relaxed,
                                                      relaxed)) {
        }
        atomic_fetch_add_explicit(&all->tickets,
                                  atomic_fetch_add_explicit(&all->cleared, 0u, relaxed), relaxed);
    }
    kernel void test(device totals *out, device const int *in,
                     uint t [[thread_position_in_grid]]) {
        threadgroup totals near;
        threadgroup atomic_uint *words = (threadgroup atomic_uint *)&near;
        if (t < 12) {
            atomic_store_explicit(words + t, t == 5 ? 0x1234 : 0, memory_order_relaxed);
        }
        threadgroup_barrier(mem_flags::mem_threadgroup);
        update(out, in[t], t);
        if (t < 50)
            update(&near, in[t], t);
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (t < 12)
            ((device uint *)(out + 1))[t] = atomic_load_explicit(words + t, memory_order_relaxed);
    });
// clang-format on

static void check_totals(const integers *actual, const int32_t *in, int count, uint32_t kept) {
    integers expected = {0};
    for (int t = 0; t < count; t++) {
        expected.sum += in[t];
        expected.least = in[t] < expected.least ? in[t] : expected.least;
        expected.greatest = in[t] > expected.greatest ? in[t] : expected.greatest;
        if ((uint32_t)in[t] > expected.unsigned_greatest)
            expected.unsigned_greatest = (uint32_t)in[t];
        expected.flipped ^= (uint32_t)in[t];
    }
    CHECK_INT(actual->sum, expected.sum);
    CHECK_INT(actual->difference, -expected.sum);
    CHECK_INT(actual->least, expected.least);
    CHECK_INT(actual->greatest, expected.greatest);
    CHECK_INT(actual->unsigned_greatest, expected.unsigned_greatest);
    CHECK_INT(actual->cleared, kept);
    CHECK_INT(actual->set, 0xfffff);
    CHECK_INT(actual->flipped, expected.flipped);
    CHECK_INT(actual->swapped, 7);
    CHECK_INT(actual->winners, 1);
    CHECK_INT(actual->looped, 3 * count);
    CHECK_INT(actual->tickets, kept * count);
}

TEST(integers_in_device_and_threadgroup_memory) {
    int32_t in[THREADS];
    uint64_t seed = 6;
    for (int t = 0; t < THREADS; t++)
        in[t] = (int32_t)(library_random(&seed) % 200001) - 100000;
    foil_pipeline *kernel = library_kernel(integer_source, FOIL_MATH_FAST);
    FOR_EACH_SCHEDULE {
        const integers *out = library_run(kernel, THREADS, GROUP, in, sizeof in, 2 * sizeof *out);
        check_totals(&out[0], in, THREADS, 0);
        check_totals(&out[1], in, GROUP, 0x34);
    }
}

TEST(floats_add_and_subtract) {
    static const char source[] =
        HOST_MSL(kernel void test(device atomic_float * out, uint t [[thread_position_in_grid]]) {
            atomic_fetch_add_explicit(out, 0.25f * (t % 4), memory_order_relaxed);
            atomic_fetch_sub_explicit(out + 1, 0.5f, memory_order_relaxed);
            atomic_fetch_add_explicit(out + 3,
                                      atomic_exchange_explicit(out + 2, 2.0f, memory_order_relaxed),
                                      memory_order_relaxed);
        });
    NEED(FOIL_CAP_FLOAT_ATOMICS);
    foil_pipeline *kernel = library_kernel(source, FOIL_MATH_FAST);
    FOR_EACH_SCHEDULE {
        const float *out = library_run(kernel, THREADS, GROUP, NULL, 0, 4 * sizeof *out);
        CHECK(out[0] == 0.375F * THREADS);
        CHECK(out[1] == -0.5F * THREADS);
        CHECK(out[2] == 2 && out[3] == 2.0F * (THREADS - 1));
    }
}

TEST(wide_minimum_and_maximum) {
    static const char source[] =
        HOST_MSL(kernel void test(device atomic_ulong * out, uint t [[thread_position_in_grid]]) {
            const ulong x = ulong(t + 5) << 53 | ~t;
            atomic_min_explicit(out, x, memory_order_relaxed);
            atomic_max_explicit(out + 1, x, memory_order_relaxed);
        });
    NEED(FOIL_CAP_ATOMIC_MIN_MAX_64);
    const uint64_t start[] = {UINT64_MAX, 0};
    foil_buffer *buffer = test_buffer(start, sizeof start);
    OK(foil_launch(&(foil_launch_desc){.pipeline = library_kernel(source, FOIL_MATH_FAST),
                                       .threads = foil_1d(THREADS),
                                       HOST_ARGUMENTS({.buffer = buffer})}));
    const uint64_t *out = test_read(buffer);
    CHECK(out[0] == ((uint64_t)5 << 53 | UINT32_MAX));
    CHECK(out[1] == ((uint64_t)(THREADS + 4) << 53 | ~(uint32_t)(THREADS - 1)));
}
