/* Each worker keeps one record for each site, kind and gravity, with its first offender and a
 * count. They are merged by turn, so reports do not depend on how the workers shared the launch. */
#include "emulator/runtime/fault.h"

#include "emulator/runtime/float_mode.h"
#include "support/grow.h"

#include <stdio.h>

enum { MAX_FRAMES = 64 };

/* Of the running thread. With a row, the table has only lane 0's. */
static uint32_t position_in_group(const worker *self, int axis) {
    const emu_worker *abi = &self->abi;
    const uint32_t thread = (abi->simdgroup * EMU_LANES + abi->lane) % EMU_MAX_THREADS;
    const uint32_t row = self->laid_out_row, lane = thread % EMU_LANES;
    if (!row)
        return abi->positions[axis][thread];
    const uint32_t from_first[3] = {lane % row, lane / row, 0};
    return abi->positions[axis][thread - lane] + from_first[axis];
}

void emu_thread_position(const worker *self, uint32_t position[3]) {
    for (int axis = 0; axis < 3; axis++)
        position[axis] =
            self->abi.group[axis] * self->abi.requested_size[axis] + position_in_group(self, axis);
}

static fault_record *find_among(fault_record *records, size_t count, emu_check kind, uint32_t site,
                                bool warning) {
    for (size_t i = count; i-- > 0;) {
        fault_record *fault = &records[i];
        if (fault->site == site && fault->kind == kind && fault->is_warning == warning)
            return fault;
    }
    return NULL;
}

static fault_record *find_record(const worker *self, emu_check kind, uint32_t site, bool warning) {
    return find_among(self->faults, self->fault_count, kind, site, warning);
}

static fault_record *find_shared(const emu_launch *launch, const fault_record *like, bool warning) {
    return find_among(launch->shared_faults, launch->shared_fault_count, like->kind, like->site,
                      warning);
}

static bool is_earlier(const fault_origin *a, const fault_origin *b) {
    return a->turn != b->turn ? a->turn < b->turn : a->moment < b->moment;
}

fault_record *emu_fault_at(worker *self, const fault_origin *origin, emu_check kind, uint32_t site,
                           bool is_warning) {
    if (!emu_checks(self, kind))
        return NULL;
    self->has_left_a_trace = true;
    fault_record *fault = find_record(self, kind, site, is_warning);
    const uint64_t count = fault ? ++fault->count : 1;
    if (fault && !is_earlier(origin, &fault->first))
        return NULL;
    if (!fault && !GROW(self->faults, self->fault_capacity, self->fault_count + 1)) {
        emu_out_of_memory(self->launch);
        return NULL;
    }
    fault = fault ? fault : &self->faults[self->fault_count++];
    *fault = (fault_record){.program = self->program,
                            .site = site,
                            .kind = kind,
                            .is_warning = is_warning,
                            .first = *origin,
                            .count = count,
                            .note_program = self->program};
    return fault;
}

static fault_record *count_fault(worker *self, emu_check kind, uint32_t site, bool is_warning) {
    const emu_worker *abi = &self->abi;
    fault_origin origin = {.turn = self->turn, .moment = self->moment++};
    fault_record *fault = emu_fault_at(self, &origin, kind, site, is_warning);
    for (int axis = 0; fault && axis < 3; axis++)
        fault->first.group[axis] = abi->group[axis];
    if (fault)
        emu_thread_position(self, fault->first.thread);
    return fault;
}

fault_record *emu_fault_error(worker *self, emu_check kind, uint32_t site) {
    return count_fault(self, kind, site, false);
}

fault_record *emu_fault_warning(worker *self, emu_check kind, uint32_t site) {
    return count_fault(self, kind, site, true);
}

void emu_fault_say(fault_record *fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
}

void emu_fault_note(fault_record *fault, uint32_t site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->note, sizeof fault->note, format, arguments);
    va_end(arguments);
    fault->note_site = site;
}

static size_t list_frames(const emu_program *program, uint32_t site, emu_frame frames[MAX_FRAMES]) {
    size_t count = 0;
    for (uint32_t location = program->sites[site].location; location && count < MAX_FRAMES;
         location = program->locations[location].caller)
        frames[count++] = program->locations[location].frame;
    return count;
}

void emu_fault_deliver(const fault_record *record, bool has_thread, const emu_sink *sink) {
    emu_frame frames[MAX_FRAMES];
    emu_frame note_frames[MAX_FRAMES];
    const emu_fault fault = {
        .kind = record->kind,
        .is_warning = record->is_warning,
        .message = record->message,
        .frames = frames,
        .frame_count = list_frames(record->program, record->site, frames),
        .has_thread = has_thread,
        .thread = {record->first.thread[0], record->first.thread[1], record->first.thread[2]},
        .group = {record->first.group[0], record->first.group[1], record->first.group[2]},
        .count = record->count,
        .note = record->note[0] ? record->note : NULL,
        .note_frames = note_frames,
        .note_frame_count = list_frames(record->note_program, record->note_site, note_frames),
    };
    sink->fault(sink->context, &fault);
}

/* In what follows, a delivered record has a count of 0. */

static void share(emu_launch *launch, const fault_record *record) {
    fault_record *shared = find_shared(launch, record, record->is_warning);
    if (shared && (!shared->count || !is_earlier(&record->first, &shared->first)))
        return;
    if (!shared &&
        !GROW(launch->shared_faults, launch->shared_fault_capacity, launch->shared_fault_count + 1))
        return; /* the launch's end delivers it */
    shared = shared ? shared : &launch->shared_faults[launch->shared_fault_count++];
    *shared = *record;
    shared->count = 1;
    launch->has_fresh_faults = true;
}

void emu_faults_share(worker *self) {
    if (self->shared_fault_count == self->fault_count)
        return;
    pthread_mutex_lock(&self->launch->lock);
    while (self->shared_fault_count < self->fault_count)
        share(self->launch, &self->faults[self->shared_fault_count++]);
    pthread_mutex_unlock(&self->launch->lock);
}

static fault_record *earliest_shared(const emu_launch *launch) {
    fault_record *earliest = NULL;
    for (size_t i = 0; i < launch->shared_fault_count; i++) {
        fault_record *each = &launch->shared_faults[i];
        if (each->count && (!earliest || is_earlier(&each->first, &earliest->first)))
            earliest = each;
    }
    return earliest;
}

void emu_faults_deliver_early(worker *self) {
    emu_launch *launch = self->launch;
    if (!launch->has_fresh_faults)
        return;
    const uint64_t kernel_mode = emu_get_float_mode();
    emu_set_float_mode(self->saved_float_mode);
    pthread_mutex_lock(&launch->lock);
    launch->has_fresh_faults = false;
    for (fault_record *first; (first = earliest_shared(launch)); first->count = 0)
        if (!first->is_warning || !find_shared(launch, first, false))
            emu_fault_deliver(first, true, launch->dispatch->sink);
    pthread_mutex_unlock(&launch->lock);
    emu_set_float_mode(kernel_mode);
}

static fault_record *earliest_record(const emu_launch *launch) {
    fault_record *earliest = NULL;
    for (uint32_t w = 0; w < launch->started_workers; w++) {
        const worker *each = launch->workers[w];
        for (size_t i = 0; i < each->fault_count; i++)
            if (each->faults[i].count &&
                (!earliest || is_earlier(&each->faults[i].first, &earliest->first)))
                earliest = &each->faults[i];
    }
    return earliest;
}

static bool has_error(const emu_launch *launch, const fault_record *warning) {
    for (uint32_t w = 0; w < launch->started_workers; w++)
        if (find_record(launch->workers[w], warning->kind, warning->site, false))
            return true;
    return false;
}

static void deliver_rest(const emu_launch *launch, fault_record rest, const emu_sink *sink) {
    const fault_record *shared = find_shared(launch, &rest, rest.is_warning);
    rest.count -= shared && !shared->count;
    /* A sample only warns, and leaves the errors at barriers to the launch itself. */
    if (launch->dispatch->is_sample && rest.kind != EMU_BARRIER_DIVERGENCE)
        rest.is_warning = true;
    if (rest.count && (rest.is_warning || !launch->dispatch->is_sample))
        emu_fault_deliver(&rest, true, sink);
}

void emu_faults_deliver(emu_launch *launch, const emu_sink *sink) {
    for (fault_record *first; (first = earliest_record(launch));) {
        for (uint32_t w = 0; w < launch->started_workers; w++) {
            fault_record *same =
                find_record(launch->workers[w], first->kind, first->site, first->is_warning);
            if (same && same != first) {
                first->count += same->count;
                same->count = 0;
            }
        }
        if (!first->is_warning || !has_error(launch, first))
            deliver_rest(launch, *first, sink);
        first->count = 0;
    }
}
