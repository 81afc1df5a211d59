// One pass of a least-significant-digit radix sort of unsigned keys. `table` has an entry for each
// digit and part, digit by digit: first how many keys those have, and once scanned, where they go.

#include "parts.metal"
#include "plan.h"

using namespace foil::arrays;
using metal::mem_flags;

typedef FOIL_TYPE0 key;
enum { SHIFT = 2, BITS, PARTS };

kernel void foil_count_digits(FOIL_PART_PARAMETERS, device const key *keys [[buffer(1)]],
                              device uint *table [[buffer(2)]]) {
    threadgroup metal::atomic_uint counts[1 << FOIL_RADIX_BITS];
    const uint shift = uint(sizes[SHIFT]), digits = 1u << sizes[BITS];
    for (uint digit = lane; digit < digits; digit += 32)
        metal::atomic_store_explicit(&counts[digit], 0, metal::memory_order_relaxed);
    metal::simdgroup_barrier(mem_flags::mem_threadgroup);
    FOIL_EACH_STEP(first, live) {
        if (lane < uint(live)) {
            const uint digit = uint(keys[first + lane] >> shift) & (digits - 1);
            metal::atomic_fetch_add_explicit(&counts[digit], 1, metal::memory_order_relaxed);
        }
    }
    metal::simdgroup_barrier(mem_flags::mem_threadgroup);
    for (uint digit = lane; digit < digits; digit += 32) {
        table[(digit * uint(sizes[PARTS])) + part] =
            metal::atomic_load_explicit(&counts[digit], metal::memory_order_relaxed);
    }
}

// Lanes with one digit take their places in the order of lanes, which keeps the sort stable.
kernel void foil_place_digits(FOIL_PART_PARAMETERS, device const key *keys [[buffer(1)]],
                              device const uint *table [[buffer(2)]],
                              device key *sorted [[buffer(3)]]) {
    threadgroup uint next[1 << FOIL_RADIX_BITS];
    const uint shift = uint(sizes[SHIFT]), bits = uint(sizes[BITS]), digits = 1u << bits;
    for (uint digit = lane; digit < digits; digit += 32)
        next[digit] = table[(digit * uint(sizes[PARTS])) + part];
    FOIL_EACH_STEP(first, live) {
        const bool is_live = lane < uint(live);
        const key own = is_live ? keys[first + lane] : 0;
        const uint digit = uint(own >> shift) & (digits - 1);
        const uint peers = lanes_with_key(digit, bits, lanes_where(is_live));
        metal::simdgroup_barrier(mem_flags::mem_threadgroup);
        const uint place = next[digit] + metal::popcount(peers & lanes_below(lane));
        metal::simdgroup_barrier(mem_flags::mem_threadgroup);
        if (is_live)
            sorted[place] = own;
        if (peers >> lane == 1)
            next[digit] = place + 1;
    }
}
