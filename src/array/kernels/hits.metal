// Lists the positions of the flags that are set. Each part is counted, the host has the counts
// scanned, and then each part knows where its own positions start.

#include "parts.metal"

using namespace foil::arrays;

kernel void foil_count_hits(FOIL_PART_PARAMETERS, device const bool *flags [[buffer(1)]],
                            device long *counts [[buffer(2)]]) {
    long count = 0;
    FOIL_EACH_STEP(first, live)
        count += metal::popcount(lanes_where(lane < uint(live) && flags[first + lane]));
    if (lane == 0)
        counts[part] = count;
}

kernel void foil_list_hits(FOIL_PART_PARAMETERS, device const bool *flags [[buffer(1)]],
                           device const long *before [[buffer(2)]],
                           device FOIL_TYPE0 *positions [[buffer(3)]]) {
    positions += before[part];
    FOIL_EACH_STEP(first, live) {
        const bool is_hit = lane < uint(live) && flags[first + lane];
        const uint hits = lanes_where(is_hit);
        if (is_hit)
            positions[metal::popcount(hits & lanes_below(lane))] = FOIL_TYPE0(first + lane);
        positions += metal::popcount(hits);
    }
}
