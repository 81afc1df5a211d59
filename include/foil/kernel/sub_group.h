/* Sub-groups, which Metal calls SIMD-groups: 32 consecutive threads, or fewer in the last one.
 *
 * `width` is a power of two up to 32 that cuts a sub-group into segments, and makes a function act
 * on the caller's segment alone. Every live lane of a segment must make the same call together, but
 * segments may diverge from each other. Lanes count from 0. */
#ifndef FOIL_KERNEL_SUB_GROUP_H
#define FOIL_KERNEL_SUB_GROUP_H

#if __METAL_VERSION__ < 310
#error "<foil/kernel/sub_group.h> reads built-in inputs at program scope, which needs Metal 3.1"
#endif

#include <foil/kernel/read_lane.h>

namespace foil {
namespace detail {

const uint lane [[thread_index_in_simdgroup]];
const uint sub_group [[simdgroup_index_in_threadgroup]];
const uint sub_groups [[simdgroups_per_threadgroup]];
const uint3 group_size [[threads_per_threadgroup]];

template <typename T> struct same {
    typedef T type;
};

} // namespace detail

/* Queries. Each wraps modulo its result type. */

template <typename T = uint> constexpr T max_sub_group_size() {
    return T(32);
}

template <typename T = uint> inline T sub_group_lane(uint width = 32) {
    return T(detail::lane & (width - 1));
}

/* The number of live lanes. */
template <typename T = uint> inline T sub_group_size(uint width = 32) {
    uint threads = detail::group_size.x * detail::group_size.y * detail::group_size.z;
    uint first = (detail::sub_group * 32) + (detail::lane & ~(width - 1));
    return T(metal::min(threads - first, width));
}

/* The position of the caller's sub-group, or segment, in the threadgroup. */
template <typename T = uint> inline T sub_group_id(uint width = 32) {
    return T((detail::sub_group * (32 / width)) + (detail::lane / width));
}

template <typename T = uint> inline T sub_group_count() {
    return T(detail::sub_groups);
}

template <typename T = uint> inline T sub_group_count(uint width) {
    uint threads = detail::group_size.x * detail::group_size.y * detail::group_size.z;
    return T((threads + width - 1) / width);
}

/* Shuffles of any trivially copyable type. A lane that is not live gives an unspecified value. */

/* `source` may differ between lanes, and is taken modulo the width. */
template <typename T> inline T shfl(T value, ulong source, uint width = 32) {
    return detail::read_lane(value, (detail::lane & ~(width - 1)) | (uint(source) & (width - 1)));
}

/* In these three, a lane whose source would be outside the segment keeps its own value. */
template <typename T> inline T shfl_down(T value, ulong offset, uint width = 32) {
    bool inside = offset < width - sub_group_lane(width);
    return detail::read_lane(value, detail::lane + (inside ? uint(offset) : 0));
}

template <typename T> inline T shfl_up(T value, ulong offset, uint width = 32) {
    bool inside = offset <= sub_group_lane(width);
    return detail::read_lane(value, detail::lane - (inside ? uint(offset) : 0));
}

template <typename T> inline T shfl_xor(T value, ulong mask, uint width = 32) {
    return detail::read_lane(value, detail::lane ^ (mask < width ? uint(mask) : 0));
}

/* Votes. Bit 0 of a ballot is the segment's first lane; dead lanes and the upper bits are 0. */

inline ulong sub_group_ballot(bool vote, uint width = 32) {
    uint bits = uint(metal::simd_vote::vote_t(metal::simd_ballot(vote)));
    return (bits >> (detail::lane & ~(width - 1))) & (0xffffffffu >> (32 - width));
}

inline bool sub_group_any(bool vote, uint width = 32) {
    return sub_group_ballot(vote, width) != 0;
}

inline bool sub_group_all(bool vote, uint width = 32) {
    return sub_group_ballot(!vote, width) == 0;
}

/* Folds in lane order. `op` must be associative, and need not commute. */

template <typename Op, typename T> inline T sub_group_scan(Op op, T value, uint width = 32) {
    for (uint distance = 1; distance < width; distance *= 2) {
        T before = shfl_up(value, distance, width);
        if (sub_group_lane(width) >= distance)
            value = op(before, value);
    }
    return value;
}

/* The first lane gets `init`, which need not be neutral. */
template <typename Op, typename T>
inline T sub_group_exclusive_scan(Op op, T value, typename detail::same<T>::type init,
                                  uint width = 32) {
    T before = shfl_up(sub_group_scan(op, value, width), 1, width);
    if (sub_group_lane(width) > 0)
        init = op(init, before);
    return init;
}

template <typename Op, typename T> inline T sub_group_reduce(Op op, T value, uint width = 32) {
    uint last = 31 - metal::clz(uint(sub_group_ballot(true, width)));
    return shfl(sub_group_scan(op, value, width), last, width);
}

/* Orders the segment's accesses to threadgroup and device memory. Nothing above does. */
inline void sub_group_barrier() {
    metal::simdgroup_barrier(metal::mem_flags::mem_device | metal::mem_flags::mem_threadgroup);
}

#if __METAL_VERSION__ >= 320
/* A barrier would need the whole sub-group. A segment runs in lock-step, so a fence is enough. */
inline void sub_group_barrier(uint /* width */) {
    metal::atomic_thread_fence(metal::mem_flags::mem_device | metal::mem_flags::mem_threadgroup,
                               metal::memory_order_seq_cst, metal::thread_scope_simdgroup);
}
#endif

} // namespace foil

#endif
