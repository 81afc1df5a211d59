/* The default limit counts steps, for each threadgroup, so neither a slow machine nor a large grid
 * reaches it. Only the oldest running threadgroup is charged: a later one may be waiting for it. */
#include "emulator/runtime/checks/timeout.h"

#include "emulator/runtime/fault.h"
#include "support/clock.h"
#include "support/number.h"

#include <sched.h>

enum { POLLS_BETWEEN_YIELDS = 64 };

static const uint64_t fuel_limit = UINT64_C(1) << 36;

void emu_timeout_begin(emu_launch *launch) {
    if (launch->dispatch->timeout > 0)
        launch->deadline = clock_seconds() + launch->dispatch->timeout;
}

static bool is_oldest(const worker *self) {
    const emu_launch *launch = self->launch;
    for (uint32_t i = 0; i < launch->wanted_workers; i++)
        if (launch->workers[i]->oldest_turn < self->oldest_turn)
            return false;
    return true;
}

static bool has_expired(worker *self) {
    const double seconds = self->launch->dispatch->timeout;
    if (seconds == 0 || !emu_checks(self, EMU_TIMEOUT))
        return false;
    if (seconds > 0)
        return clock_seconds() > self->launch->deadline;
    /* The interpreter spends a slice sooner, but is allowed as many steps. */
    const uint64_t weight = self->program->code ? INTERPRETER_SLOWNESS : 1;
    if (is_oldest(self))
        self->spent_fuel += (uint64_t)(FUEL_SLICE - self->abi.fuel) / weight;
    return self->spent_fuel > fuel_limit;
}

static void report(worker *self, uint32_t site) {
    self->abi.lane = 0;
    fault_record *fault = emu_fault_error(self, EMU_TIMEOUT, site);
    if (!fault)
        return;
    const double seconds = self->launch->dispatch->timeout;
    if (seconds > 0) {
        char text[NUMBER_TEXT_SIZE];
        emu_fault_say(fault, "this loop was still running after %s s",
                      number_print(seconds, NUMBER_DOUBLE, text));
        return;
    }
    emu_fault_say(fault, "this loop was still running at the limit on steps for one threadgroup");
    emu_fault_note(fault, 0,
                   "if it needs longer, set FOIL_TIMEOUT to seconds, or to 0 for no limit");
}

static void ask_for_help(const emu_launch *launch) {
    if (launch->started_workers < launch->wanted_workers && launch->next_turn < launch->group_count)
        launch->dispatch->call_for_help(launch->dispatch->help_context);
}

uint64_t emu_refuel(worker *self, uint64_t site) {
    if (has_expired(self) && !atomic_exchange(&self->launch->stopped, true))
        report(self, (uint32_t)site);
    if (emu_is_stopped(self->launch)) {
        self->group.runnable = self->group.waiting = self->group.running = 0;
        self->claimed_end = 0;
        return 0;
    }
    ask_for_help(self->launch);
    self->abi.fuel = FUEL_SLICE;
    return 1;
}

void emu_poll(worker *self) {
    self->abi.fuel -= HOST_CALL_FUEL;
    if (++self->polls % POLLS_BETWEEN_YIELDS == 0 && !is_oldest(self))
        sched_yield();
}
