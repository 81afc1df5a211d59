/* Coverage: the COUNT instruction, and the bytes that accesses move. Those are counted by a wrapper
 * that takes the accesses' places in the table of functions, so other programs pay nothing. */
#include "emulator/interpreter/state.h"
#include "emulator/runtime/counts.h"

void interp_count(interpreter *self, const instruction *now) {
    worker_counts *counts = self->host->counts;
    if (!counts || (uint64_t)now->b + PROBE_FIRST_ARM >= counts->counter_count)
        return;
    uint64_t *probe = counts->counters + now->b;
    const size_t arm_limit = counts->counter_count - now->b - PROBE_FIRST_ARM;
    const uint32_t *arms = interp_register(self, now->a);
    const uint32_t first = arms[__builtin_ctz(self->mask)];
    uint32_t others = 0;
    for (uint32_t lane = 0; lane < EMU_LANES; lane++)
        others |= arms[lane] != first ? emu_lane_bits[lane] : 0;
    others &= self->mask;
    probe[PROBE_VISITS]++;
    probe[PROBE_SPLITS] += others != 0;
    if (first < arm_limit)
        probe[PROBE_FIRST_ARM + first] += (uint64_t)__builtin_popcount(self->mask ^ others);
    FOR_EACH_LANE (lane, others)
        if (arms[lane] < arm_limit)
            probe[PROBE_FIRST_ARM + arms[lane]]++;
}

static void count_threads(const interpreter *self, const instruction *now, uint32_t object,
                          uint64_t threads) {
    const worker *host = self->host;
    if (object == 0 || object >= host->launch->object_count)
        return;
    const program_site *site = &host->sites[now->extra];
    emu_traffic *traffic =
        &host->counts->traffic[object < host->program->object_count ? object : 0];
    if (site->kind == SITE_ATOMIC)
        traffic->atomics += threads;
    else
        *(site->kind == SITE_LOAD ? &traffic->bytes_read : &traffic->bytes_written) +=
            threads * site->count * site->width;
}

static void count_access(interpreter *self, const instruction *now) {
    if (now->detail & BC_KNOWN_OBJECT)
        count_threads(self, now, now->b, (uint64_t)__builtin_popcount(self->mask));
    else
        FOR_EACH_LANE (lane, self->mask)
            count_threads(self, now, (uint32_t)interp_lane(self, now->b, sizeof(uint32_t), lane),
                          1);
    self->uncounted[now->opcode - BC_LOAD](self, now);
}

bool interp_start_counting(interpreter *self) {
    for (int opcode = BC_LOAD; opcode <= BC_ATOMIC; opcode++) {
        self->uncounted[opcode - BC_LOAD] = self->functions[opcode];
        self->functions[opcode] = count_access;
    }
    return emu_counts_begin(self->host);
}
