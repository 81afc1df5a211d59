/* The default limit is on one threadgroup's time, so a large grid never reaches it. It counts CPU
 * time, which a busy machine does not use up. Only the oldest running threadgroup is charged: a
 * later one may be waiting for it. */
#include "emulator/runtime/checks/timeout.h"

#include "emulator/runtime/fault.h"
#include "support/clock.h"
#include "support/number.h"

#include <sched.h>

enum {
    POLLS_BETWEEN_YIELDS = 64,
    GROUP_CPU_SECONDS = 40,
    /* On a busy machine the clock ends it instead, unless the process was mostly suspended. */
    GROUP_CLOCK_SECONDS = 50,
    LEAST_CPU_SECONDS = 10,
};

/* A shorter launch keeps its reports to the end, where they have their counts. */
static const double quiet_cpu_seconds = 0.25;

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

static void update_times(worker *self) {
    worker_times *times = &self->times;
    const double cpu = clock_thread_seconds();
    const double spent = times->thread_cpu > 0 ? cpu - times->thread_cpu : 0;
    times->thread_cpu = cpu;
    times->launch_cpu += spent;
    if (!is_oldest(self))
        return;
    times->group_cpu += spent;
    if (times->group_since == 0)
        times->group_since = clock_seconds();
}

static bool has_expired(const worker *self) {
    const double seconds = self->launch->dispatch->timeout;
    if (seconds == 0 || !emu_checks(self, EMU_TIMEOUT))
        return false;
    if (seconds > 0)
        return clock_seconds() > self->launch->deadline;
    const worker_times *times = &self->times;
    return times->group_cpu > GROUP_CPU_SECONDS ||
           (times->group_cpu > LEAST_CPU_SECONDS &&
            clock_seconds() - times->group_since > GROUP_CLOCK_SECONDS);
}

static void report(worker *self, uint32_t site) {
    self->abi.lane = 0;
    if (!site)
        self->abi.simdgroup = 0;
    fault_record *fault = emu_fault_error(self, EMU_TIMEOUT, site);
    if (!fault)
        return;
    const double seconds = self->launch->dispatch->timeout;
    if (seconds > 0) {
        char text[NUMBER_TEXT_SIZE];
        emu_fault_say(fault, "%s was still running after %s s", site ? "this loop" : "the launch",
                      number_print(seconds, NUMBER_DOUBLE, text));
        return;
    }
    emu_fault_say(fault, "this loop was still running at the time limit for one threadgroup");
    emu_fault_note(fault, 0,
                   "if it needs more than %d s, set FOIL_TIMEOUT to seconds, or to 0 for no limit",
                   GROUP_CPU_SECONDS);
}

static void ask_for_help(const emu_launch *launch) {
    if (launch->started_workers < launch->wanted_workers && launch->next_turn < launch->group_count)
        launch->dispatch->call_for_help(launch->dispatch->help_context);
}

uint64_t emu_refuel(worker *self, uint64_t site) {
    update_times(self);
    if (self->is_sampling)
        self->launch->stopped = true;
    if (has_expired(self) && !atomic_exchange(&self->launch->stopped, true))
        report(self, (uint32_t)site);
    if (emu_is_stopped(self->launch)) {
        self->group.runnable = self->group.waiting = self->group.running = 0;
        self->claimed_end = 0;
        return 0;
    }
    ask_for_help(self->launch);
    emu_faults_share(self);
    if (self->times.launch_cpu > quiet_cpu_seconds)
        emu_faults_deliver_early(self);
    /* Machine code does not count what its faults cost the host. */
    self->abi.fuel = self->fault_count ? FIRST_FUEL_SLICE : FUEL_SLICE;
    return 1;
}

void emu_poll(worker *self) {
    self->abi.fuel -= HOST_CALL_FUEL;
    if (++self->polls % POLLS_BETWEEN_YIELDS == 0 && !is_oldest(self))
        sched_yield();
}
