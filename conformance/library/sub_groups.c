/* The contract of <foil/kernel.h>, for every width and for whole, short and several sub-groups. */
#include "conformance/library/launching.h"

/* Each thread's results, as 64-bit words. */
enum {
    QUERIES,
    SHUFFLE,
    DOWN,
    UP,
    XOR,
    STRUCT,
    VOTES,
    BALLOT,
    REDUCE,
    SCAN,
    EXCLUSIVE,
    GROUP_REDUCE,
    GROUP_SCAN,
    GROUP_EXCLUSIVE,
    RESULTS
};

/* A word is the map x -> high * x + low. Composing them is associative and does not commute. */
static const char source[] = "#include <foil/kernel.h>\n" HOST_MSL(
    struct then {
        ulong operator()(ulong f, ulong g) const {
            const uint scale = uint(g >> 32);
            return ulong(uint(f >> 32) * scale) << 32 | uint(uint(f) * scale + uint(g));
}
}
;
struct odd_size {
    uchar bytes[3];
    half number;
};
kernel void test(device ulong *out, constant ulong *in, uint t [[thread_position_in_grid]]) {
    threadgroup ulong scratch[32];
    const uint width = uint(in[0]);
    const ulong offset = in[1], x = in[2 + t];
    const bool has_down =
        offset >= width - t % width || t % width + offset < foil::sub_group_size(width);
    const bool has_xor = offset >= width || (t % width ^ offset) < foil::sub_group_size(width);
    out += t * 14;
    out[0] = foil::sub_group_lane(width) | foil::sub_group_size(width) << 8 |
             foil::sub_group_id(width) << 16 | foil::sub_group_count<ulong>(width) << 32;
    out[1] = foil::shfl(x, x % foil::sub_group_size(width) + 5 * width, width);
    const ulong down = foil::shfl_down(x, offset, width), other = foil::shfl_xor(x, offset, width);
    out[2] = has_down ? down : 0;
    out[3] = foil::shfl_up(x, offset, width);
    out[4] = has_xor ? other : 0;
    const odd_size moved = foil::shfl(odd_size{{1, 2, uchar(t)}, half(t)}, 0, width);
    out[5] = moved.bytes[0] + moved.bytes[2] * 10 + ulong(moved.number) * 100000;
    out[6] = foil::sub_group_any(x % 8 == 0, width) + 2 * foil::sub_group_all(x % 8 != 0, width);
    out[7] = foil::sub_group_ballot(x & 1, width);
    out[8] = foil::sub_group_reduce(then(), x, width);
    out[9] = foil::sub_group_scan(then(), x, width);
    out[10] = foil::sub_group_exclusive_scan(then(), x, 0x300000007, width);
    out[11] = foil::group_reduce(then(), x, scratch);
    out[12] = foil::group_scan(then(), x, scratch);
    out[13] = foil::group_exclusive_scan(then(), x, 0x300000007, scratch);
});

static const uint64_t identity = 0x100000000;
static const uint64_t initial = 0x300000007;

static uint64_t compose(uint64_t f, const uint64_t *maps, int count) {
    for (int i = 0; i < count; i++) {
        const uint32_t scale = (uint32_t)(maps[i] >> 32);
        f = (uint64_t)((uint32_t)(f >> 32) * scale) << 32 |
            (((uint32_t)f * scale) + (uint32_t)maps[i]);
    }
    return f;
}

static void model(const uint64_t *x, int size, int width, uint64_t offset, int t, uint64_t *out) {
    const int lane = t % width;
    const int first = t - lane;
    const int live = size - first < width ? size - first : width;
    const uint64_t *segment = x + first;
    const int step = offset < 32 ? (int)offset : 32;
    bool any = false;
    out[BALLOT] = 0;
    for (int k = 0; k < live; k++) {
        out[BALLOT] |= (segment[k] & 1) << k;
        any |= segment[k] % 8 == 0;
    }
    out[QUERIES] =
        lane | live << 8 | t / width << 16 | (uint64_t)((size + width - 1) / width) << 32;
    out[SHUFFLE] = segment[x[t] % live];
    out[DOWN] = lane + step >= width ? x[t] : lane + step < live ? x[t + step] : 0;
    out[UP] = step > lane ? x[t] : x[t - step];
    out[XOR] = step >= width ? x[t] : (lane ^ step) < live ? segment[lane ^ step] : 0;
    out[STRUCT] = 1 + (first % 256 * 10) + (first * 100000);
    out[VOTES] = any ? 1 : 2;
    out[REDUCE] = compose(identity, segment, live);
    out[SCAN] = compose(identity, segment, lane + 1);
    out[EXCLUSIVE] = compose(initial, segment, lane);
    out[GROUP_REDUCE] = compose(identity, x, size);
    out[GROUP_SCAN] = compose(identity, x, t + 1);
    out[GROUP_EXCLUSIVE] = compose(initial, x, t);
}

static void check_launch(foil_pipeline *kernel, int size, int width, uint64_t offset) {
    uint64_t *in = test_alloc((2 + size) * sizeof *in);
    uint64_t seed = (uint64_t)size + width;
    in[0] = (uint64_t)width;
    in[1] = offset;
    for (int t = 0; t < size; t++)
        in[2 + t] = library_random(&seed) | identity;
    const uint64_t *out =
        library_run(kernel, size, size, in, (2 + size) * sizeof *in, size * RESULTS * sizeof *out);
    for (int t = 0; t < size; t++) {
        uint64_t expected[RESULTS];
        model(in + 2, size, width, offset, t, expected);
        for (int i = 0; i < RESULTS; i++)
            REQUIRE_MSG(out[(t * RESULTS) + i] == expected[i],
                        "result %d of thread %d of %d, with width %d and offset %llu", i, t, size,
                        width, (unsigned long long)offset);
    }
}

TEST(every_call_for_every_width) {
    static const int sizes[] = {1, 29, 32, 69};
    static const uint64_t offsets[] = {0, 1, 3, 31, 32, 0x100000001, INT64_MAX};
    NEED_LANGUAGE(3, 1);
    foil_pipeline *kernel = library_kernel(source, FOIL_MATH_FAST);
    const int64_t most = foil_pipeline_get_info(kernel)->max_threads_per_group;
    FOR_EACH_SCHEDULE {
        for (int i = 0; i < FOIL_COUNT(sizes) * FOIL_COUNT(offsets); i++)
            for (int width = 1; width <= 32; width *= 2)
                check_launch(kernel, sizes[i % FOIL_COUNT(sizes)], width,
                             offsets[i / FOIL_COUNT(sizes)]);
        check_launch(kernel, (int)most, 32, 1);
    }
}

TEST(minimum_and_maximum_propagate_nan_and_order_the_zeros) {
    CHECK_FACTS(
        "#include <foil/kernel.h>", FOIL_MATH_FAST,
        "as_type<uint>(foil::minimum()(V(0.0f), as_type<float>(V(0x80000000u)))) == 0x80000000",
        "as_type<ushort>(foil::maximum()(as_type<half>(V(ushort(0x8000))), V(0.0h))) == 0",
        "as_type<uint>(foil::minimum()(V(1.0f), as_type<float>(V(0x7fc00000u)))) == 0x7fc00000",
        "as_type<uint>(foil::maximum()(as_type<float>(V(0xffc00000u)), V(1.0f))) == 0xffc00000",
        "foil::minimum()(V(-2.0f), V(-1.0f)) == -2 && foil::maximum()(V(-5L), V(3L)) == 3");
}

TEST(the_device_reports_what_the_contract_needs) {
    const foil_device_info *info = foil_device_get_info(test_device());
    CHECK_INT(info->sub_group_size, 32);
    CHECK(foil_device_supports(test_device(), FOIL_CAP_SUB_GROUPS | FOIL_CAP_SUB_GROUPS_LINEAR |
                                                  FOIL_CAP_SUB_GROUPS_INDEPENDENT));
    CHECK(!foil_device_supports(test_device(), FOIL_CAP_FLOAT64));
    CHECK(info->shuffle_types >> FOIL_SCALAR_HALF & 1);
    CHECK(!(info->shuffle_types >> FOIL_SCALAR_LONG & 1));
}
