// For kernels in which each threadgroup is one SIMD-group, and steps through one part of a vector.
// `sizes` starts with the length of the vector and that of a part.
#pragma once

#include <metal_stdlib>

#define FOIL_PART_PARAMETERS                                                                       \
    constant long *sizes [[buffer(0)]], uint part [[threadgroup_position_in_grid]],                \
        uint lane [[thread_position_in_threadgroup]]

// Lane n's element is `first + n`, if n < `live`.
#define FOIL_EACH_STEP(first, live)                                                                \
    for (long first = part * sizes[1], end = metal::min(first + sizes[1], sizes[0]), live;         \
         (live = metal::min(end - first, 32l)) > 0; first += 32)

namespace foil {
namespace arrays {

inline uint lanes_where(bool vote) {
    return uint(metal::simd_vote::vote_t(metal::simd_ballot(vote)));
}

inline uint lanes_below(uint lane) {
    return (1u << lane) - 1;
}

// Of `candidates`, the lanes whose key has the same low bits as this lane's.
inline uint lanes_with_key(uint key, uint bits, uint candidates) {
    for (uint bit = 0; bit < bits; bit++) {
        const bool is_set = (key & (1u << bit)) != 0;
        const uint set = lanes_where(is_set);
        candidates &= is_set ? set : ~set;
    }
    return candidates;
}

} // namespace arrays
} // namespace foil
