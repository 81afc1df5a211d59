// Reduces or scans one tile, which is one part of a line. It needs no identity element, and keeps
// the terms in order when asked to. Operand 0 is the output, 1 the scanned totals of the parts, 2
// the part's number and 3 `init`.

#include <foil/kernel/read_lane.h>

kernel void FOIL_KERNEL(FOIL_WALK_PARAMETERS FOIL_PARAMETERS) {
    FOIL_OPERANDS
#if FOIL_IS_FLAT
    const long flags = foil_table[FOIL_HEADER_FOLD_FLAGS];
    const long part = foil_table[FOIL_HEADER_FIRST_TILE] + foil_group;
    const long first = part * FOIL_FOLD_PART, rest = foil_table[FOIL_HEADER_LANE_LENGTH] - first;
    const long foil_length = rest < FOIL_FOLD_PART ? rest : long(FOIL_FOLD_PART);
    const long foil_steps = 1, foil_lane = foil_thread;
    constexpr bool along = true, ordered = (FOIL_FIXED_FLAGS & FOIL_FOLD_ORDERED) != 0;
    constexpr bool scan = (FOIL_FIXED_FLAGS & FOIL_FOLD_SCAN) != 0;
    foil_cursor0 = foil::arrays::cursor{scan ? 0 : part, scan ? 1 : 0, 0};
    foil_cursor1 = foil_cursor2 = foil::arrays::cursor{part, 0, 0};
#else
    FOIL_FIND_TILE
    const long flags = foil_table[FOIL_HEADER_FOLD_FLAGS], first = 0;
    const bool along = (flags & FOIL_FOLD_ALONG) != 0, ordered = (flags & FOIL_FOLD_ORDERED) != 0;
    const bool scan = (flags & FOIL_FOLD_SCAN) != 0;
#endif
    const long op = foil_table[FOIL_HEADER_FOLD_OPERATOR];
    const long steps = along ? (foil_length + FOIL_WALK_LANES - 1) / FOIL_WALK_LANES : foil_steps;
    const uint width = uint(foil_length < FOIL_WALK_LANES ? foil_length : long(FOIL_WALK_LANES));

    const bool first_part = foil_cursor2.at == 0;
    bool has_carry = (flags & (first_part ? FOIL_FOLD_INIT : FOIL_FOLD_CARRIED)) != 0;
    foil_total carry = foil::arrays::value_of(foil_operand3);
    if (scan && has_carry && !first_part && foil_thread < width)
        carry = foil_operand1.load(foil_cursor1.at - 1 + (foil_lane * foil_cursor1.lane_stride));

    foil_total total = carry;
    for (long step = 0; step < steps; step++) {
        const long foil_step = along ? 0 : step, done = along ? step * FOIL_WALK_LANES : 0;
        const long foil_along = first + done;
        const bool last = step == steps - 1;
        const uint live = along && last ? uint(foil_length - done) : width;
        if (foil_thread < live) {
            const foil_total term = foil_total(FOIL_TERM);
            if (ordered || step == 0)
                total = term;
            else
                total = foil_combine(op, total, term);
        }
        if (!ordered && !last)
            continue;

        const uint held = ordered ? live : width;
        for (uint distance = 1; along && distance < held; distance *= 2) {
            const foil_total earlier = foil::detail::read_lane(total, (foil_thread - distance) % 32);
            if (foil_thread - distance < held - distance)
                total = foil_combine(op, earlier, total);
        }
        if (has_carry && foil_thread < held)
            total = foil_combine(op, carry, total);

        foil_total stored = total;
        if (scan && (flags & FOIL_FOLD_EXCLUSIVE) != 0) {
            const foil_total earlier = foil::detail::read_lane(total, (foil_thread - 1) % 32);
            stored = along && foil_thread > 0 ? earlier : carry;
        }
        carry = along ? foil::detail::read_lane(total, held - 1) : total;
        has_carry = true;
        const uint first_writer = along && !scan ? held - 1 : 0;
        if ((scan || last) && foil_thread - first_writer < held - first_writer)
            FOIL_WRITE(0, stored);
    }
}
