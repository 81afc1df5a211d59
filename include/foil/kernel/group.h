/* Folds over a whole threadgroup, in thread order. `op` must be associative, and need not commute.
 *
 * Every thread must make the same call together. `scratch` has one element for each sub-group, so
 * 32 are always enough. It must not be in use before the call, and is free again after it. */
#ifndef FOIL_KERNEL_GROUP_H
#define FOIL_KERNEL_GROUP_H

#include <foil/kernel/sub_group.h>

namespace foil {
namespace detail {

inline void scratch_barrier() {
    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);
}

/* Leaves the fold of sub-groups 0 to i in scratch[i], and returns the scan within the caller's. */
template <typename Op, typename T>
inline T scan_sub_groups(Op op, T value, threadgroup T *scratch) {
    uint live = metal::popcount(uint(sub_group_ballot(true)));
    value = sub_group_scan(op, value);
    if (lane == live - 1)
        scratch[sub_group] = value;
    scratch_barrier();
    if (sub_group == 0 && lane < sub_groups) {
        T total = scratch[lane];
        scratch[lane] = sub_group_scan(op, total);
    }
    scratch_barrier();
    return value;
}

} // namespace detail

template <typename Op, typename T>
inline T group_reduce(Op op, T value, threadgroup typename detail::same<T>::type *scratch) {
    detail::scan_sub_groups(op, value, scratch);
    T total = scratch[detail::sub_groups - 1];
    detail::scratch_barrier();
    return total;
}

template <typename Op, typename T>
inline T group_scan(Op op, T value, threadgroup typename detail::same<T>::type *scratch) {
    value = detail::scan_sub_groups(op, value, scratch);
    if (detail::sub_group > 0) {
        T earlier = scratch[detail::sub_group - 1];
        value = op(earlier, value);
    }
    detail::scratch_barrier();
    return value;
}

/* The first thread gets `init`, which need not be neutral. */
template <typename Op, typename T>
inline T group_exclusive_scan(Op op, T value, typename detail::same<T>::type init,
                              threadgroup typename detail::same<T>::type *scratch) {
    T before = shfl_up(detail::scan_sub_groups(op, value, scratch), 1);
    if (detail::sub_group > 0) {
        T earlier = scratch[detail::sub_group - 1];
        init = op(init, earlier);
    }
    if (detail::lane > 0)
        init = op(init, before);
    detail::scratch_barrier();
    return init;
}

} // namespace foil

#endif
