/* Ranges of any rank with 64-bit indices, for kernels that foil_launch_ndrange starts:
 *
 *     kernel void scale(constant foil::ndrange<2> &range [[buffer(0)]],
 *                       constant foil::view<float, 2> &a [[buffer(1)]],
 *                       uint3 group [[threadgroup_position_in_grid]],
 *                       uint3 local [[thread_position_in_threadgroup]]) {
 *         const foil::item<2> item(range, group, local);
 *         if (item.inside())
 *             a(item.global(0), item.global(1)) *= 2;
 *     }
 *
 * Linear indices are row-major. */
#ifndef FOIL_KERNEL_NDRANGE_H
#define FOIL_KERNEL_NDRANGE_H

#include <metal_stdlib>

namespace foil {

/* The last axis lies along the grid's x, the one before it along y, and all others along z. */
template <int Rank> struct ndrange {
    long first_group[3]; /* of this part of a split launch */
    struct {
        long size, group_size, group_count;
    } axes[Rank > 0 ? Rank : 1];
};

/* One thread's place in a range. */
template <int Rank> struct item {
    constant ndrange<Rank> &range;
    uint3 group_in_grid, thread_in_group;

    item(constant ndrange<Rank> &whole, uint3 group_position, uint3 thread_position)
        : range(whole), group_in_grid(group_position), thread_in_group(thread_position) {
    }

    long size(int axis) const {
        return range.axes[axis].size;
    }
    long group_size(int axis) const {
        return range.axes[axis].group_size;
    }
    long group_count(int axis) const {
        return range.axes[axis].group_count;
    }

    long group(int axis) const {
        if (axis == Rank - 1)
            return range.first_group[0] + group_in_grid.x;
        if (axis == Rank - 2)
            return range.first_group[1] + group_in_grid.y;
        long folded = range.first_group[2] + group_in_grid.z;
        for (int later = Rank - 3; later > axis; later--)
            folded /= group_count(later);
        return axis == 0 ? folded : folded % group_count(axis);
    }

    long local(int axis) const {
        if (axis == Rank - 1)
            return thread_in_group.x;
        if (axis == Rank - 2)
            return thread_in_group.y;
        uint folded = thread_in_group.z;
        for (int later = Rank - 3; later > axis; later--)
            folded /= uint(group_size(later));
        return axis == 0 ? folded : folded % uint(group_size(axis));
    }

    long global(int axis) const {
        return (group(axis) * group_size(axis)) + local(axis);
    }

    /* False for the threads that pad the range to whole groups. They must still reach barriers. */
    bool inside() const {
        bool within = true;
        for (int axis = 0; axis < Rank; axis++)
            within &= global(axis) < size(axis);
        return within;
    }

    /* Counts through the range without its padding. */
    long global_linear() const {
        long index = 0;
        for (int axis = 0; axis + 1 < Rank; axis++)
            index = (index + global(axis)) * size(axis + 1);
        return Rank > 0 ? index + global(Rank - 1) : 0;
    }

    long group_linear() const {
        long index = 0;
        for (int axis = 0; axis < Rank; axis++)
            index = (index * group_count(axis)) + group(axis);
        return index;
    }

    long local_linear() const {
        long index = 0;
        for (int axis = 0; axis + 1 < Rank; axis++)
            index = (index + local(axis)) * group_size(axis + 1);
        return Rank > 0 ? index + local(Rank - 1) : 0;
    }
};

} // namespace foil

#endif
