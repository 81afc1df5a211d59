// table[places[n]] = combine(table[places[n]], values[n]), for the places that are in the table.
// Atomics would add floats in an order that differs from run to run. So each part has a table of
// its own, and the lanes that name one place combine their values before one of them stores.
// FOIL_VARIANT is 1 if there is one value for all.

#include "plan.h"
#include <foil/kernel/read_lane.h>
#include <foil/kernel/variant.h>

#include "operators.metal"
#include "parts.metal"

using namespace foil::arrays;

typedef FOIL_TYPE0 total;
enum { TABLE_LENGTH = 2, BITS, OPERATOR };

kernel void foil_tally(FOIL_PART_PARAMETERS, device total *table [[buffer(1)]],
                       device const FOIL_TYPE1 *places [[buffer(2)]],
                       device const total *values [[buffer(3)]]) {
    const long length = sizes[TABLE_LENGTH], op = sizes[OPERATOR];
    const uint bits = uint(sizes[BITS]);
    table += part * length;
    FOIL_EACH_STEP(first, live) {
        ulong named = ~0ul;
        total value = total(0);
        if (lane < uint(live)) {
            named = ulong(places[first + lane]);
            value = values[FOIL_VARIANT ? 0 : first + lane];
        }
        const bool is_inside = named < ulong(length);
        const int place = int(named);
        // The load comes first, so that a miss in the cache overlaps the rest.
        const total held = is_inside ? table[place] : total(0);
        const uint inside = lanes_where(is_inside);
        const uint peers = lanes_with_key(uint(place), bits, is_inside ? inside : 0);

        // `value` covers the peers from this lane up to `next`, and each round doubles their number.
        uint next = metal::ctz(peers & (~1u << lane));
        while (lanes_where(next < 32) != 0) {
            const total later = foil::detail::read_lane(value, next % 32);
            const uint beyond = metal::simd_shuffle(next, ushort(next % 32));
            value = next < 32 ? combine(op, value, later) : value;
            next = next < 32 ? beyond : next;
        }
        metal::simdgroup_barrier(metal::mem_flags::mem_device);
        if (metal::ctz(peers) == lane)
            table[place] = combine(op, held, value);
        metal::simdgroup_barrier(metal::mem_flags::mem_device);
    }
}
