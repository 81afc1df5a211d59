// A stable merge sort, and binary search. `before(a, b)` tells whether one element precedes another.

#include "order.metal"

namespace foil {
namespace arrays {

// Writes `count` elements, from place `at` on, of the merge of the sorted runs that start at `start`
// and `middle`. A binary search finds where they begin in each run (the "merge path").
template <typename To, typename From, typename Order>
void merge_piece(To to, From from, view<long, 1> to_origins, view<const long, 1> origins,
                 long start, long middle, long end, long at, long count, Order before) {
    long left = start > at - (end - middle) ? start : at - (end - middle);
    for (long high = middle < at ? middle : at; left < high;) {
        const long probe = left + ((high - left) >> 1);
        const bool right_first = before(from.load(middle + (at - probe) - 1), from.load(probe));
        high = right_first ? probe : high;
        left = right_first ? left : probe + 1;
    }
    long right = middle + (at - left);

    // A spent run's place is clamped, so that its element is some real one, which goes unused.
    const long last = end - 1;
    auto from_left = from.load(left < last ? left : last);
    auto from_right = from.load(right < last ? right : last);
    for (long step = 0; step < count; step++) {
        if (at + step < end) {
            const bool take_right = (right < end) & ((left >= middle) | before(from_right, from_left));
            const long taken = take_right ? right : left;
            to(at + step) = take_right ? from_right : from_left;
            if (origins.size(0) != 0)
                to_origins(at + step) = origins.load(taken);
            const auto next = from.load(taken < last ? taken + 1 : last);
            from_left = take_right ? from_left : next;
            from_right = take_right ? next : from_right;
            left += long(!take_right);
            right += long(take_right);
        }
    }
}

// One thread's share of a pass that merges runs of `width`, a power of two, in a line of `length`.
template <typename To, typename From, typename Order>
void merge_pass(To to, From from, view<long, 1> to_origins, view<const long, 1> origins, long line,
                long length, long width, long first, long count, Order before) {
    const long start = first & ~((2 * width) - 1);
    const long middle = start + width < length ? start + width : length;
    const long end = middle + width < length ? middle + width : length;
    merge_piece(to, from, to_origins, origins, line + start, line + middle, line + end,
                line + first, count, before);
}

template <typename Sorted, typename T, typename Order>
long insertion_point(Sorted sorted, T value, bool after_equals, Order before) {
    long low = 0;
    for (long high = sorted.size(0); low < high;) {
        const long probe = low + ((high - low) >> 1);
        const auto there = sorted.load(probe);
        const bool beyond = after_equals ? !before(value, there) : before(there, value);
        low = beyond ? probe + 1 : low;
        high = beyond ? high : probe;
    }
    return low;
}

} // namespace arrays
} // namespace foil
