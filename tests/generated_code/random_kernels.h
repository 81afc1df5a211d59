// What every random kernel starts with. memory.py and generator.py know the same names.
#include <metal_stdlib>
using namespace metal;

struct Item {
    long big;
    uint word;
    float real;
    half small;
    short low;
    ushort high;
    char tiny;
    uchar flags;
};

inline uint bits(ulong x) {
    return uint(x ^ x >> 29);
}

inline uint bits(float x) {
    return isnan(x) ? 1u : as_type<uint>(x);
}

inline uint bits(half x) {
    return isnan(x) ? 1u : uint(as_type<ushort>(x));
}

inline uint total(uint4 v) {
    return v.x + 2 * v.y + 3 * v.z + 4 * v.w;
}

inline uint votes(bool vote) {
    return uint(ulong(simd_ballot(vote)));
}

template <typename T> inline T exchange(T value, uint source) {
    T other = simd_shuffle(value, ushort(source % 32));
    return votes(true) >> source % 32 & 1 ? other : value;
}

inline float product(float2 left, float2 right, float2 addend) {
    simdgroup_float8x8 a, b, c;
    a.thread_elements() = left;
    b.thread_elements() = right;
    c.thread_elements() = addend;
    simdgroup_multiply_accumulate(c, a, b, c);
    return c.thread_elements()[0] - c.thread_elements()[1];
}

#define INPUTS                                                                                     \
    device const uint *table, device const uint *reals, device uint *results, constant uint &n,    \
        uint2 at [[thread_position_in_threadgroup]], uint2 size [[threads_per_threadgroup]],       \
        uint2 groups [[threadgroup_position_in_grid]], uint2 grid [[threadgroups_per_grid]],       \
        uint lane [[thread_index_in_simdgroup]], uint simd [[simdgroup_index_in_threadgroup]]

#define VARIABLES                                                                                  \
    threadgroup uint shared[128], slots[256], bins[16];                                            \
    const uint x = at.x, y = at.y, height = size.y, tid = y * size.x + x, group = groups.x;        \
    const uint count = size.x * size.y, gid = group * count + tid, threads = grid.x * count;       \
    uint own[8] = {}, spare = 0;                                                                   \
    Item first = {}, second = {}, items[2] = {};                                                   \
    device const uint *cursor = table;                                                             \
    thread uint *word = own;                                                                       \
    thread Item *item = &first

// A function's view of them. Each kernel adds its own scalars.
#define COMMON_PARAMETERS                                                                          \
    device const uint *table, device const uint *reals, device uint *results, uint n, uint lane,   \
        uint simd, threadgroup uint *slots, threadgroup uint *bins, uint x, uint y, uint height,   \
        uint tid, uint group, uint count, uint gid, uint threads, thread uint *own,                \
        thread uint &spare, thread Item &first, thread Item &second, thread Item *items,           \
        device const uint *thread &cursor, thread uint *thread &word, thread Item *thread &item

#define COMMON_ARGUMENTS                                                                           \
    table, reals, results, n, lane, simd, slots, bins, x, y, height, tid, group, count, gid,       \
        threads, own, spare, first, second, items, cursor, word, item
