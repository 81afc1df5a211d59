/* The life of a dispatch, and the table of calls that programs make. */
#include "emulator/runtime/access.h"
#include "emulator/runtime/checks/overflow.h"
#include "emulator/runtime/checks/race/race.h"
#include "emulator/runtime/checks/timeout.h"
#include "emulator/runtime/checks/uninitialized.h"
#include "emulator/runtime/fault.h"
#include "emulator/runtime/float_mode.h"
#include "emulator/runtime/group.h"
#include "emulator/runtime/log.h"
#include "emulator/runtime/objects.h"
#include "emulator/runtime/schedule.h"
#include "support/grow.h"

#include <stdlib.h>
#include <string.h>

static uint64_t schedule(worker *self) {
    const uint32_t mask =
        self->program->tuned ? emu_schedule_tuned(self) : emu_schedule_general(self);
    if (!mask)
        emu_worker_leave(self, false);
    return mask;
}

static uint64_t report(worker *self, uint64_t site, uint64_t a, uint64_t b, uint64_t other_site) {
    if (self->sites[site].kind == SITE_USE)
        emu_shadow_report_use(self, &self->sites[site], (uint32_t)a);
    else
        emu_overflow_report(self, &self->sites[site], a, b, (uint32_t)other_site);
    return 0;
}

static worker *start(emu_launch *launch) {
    const emu_program *offered = launch->offered;
    return emu_worker_join(launch, offered ? offered : launch->program);
}

/* Arguments travel in registers, so each function declares only those that it uses. */
static emu_calls host_calls(void) {
    return (emu_calls){
        .schedule = (uintptr_t)schedule,
        .refuel = (uintptr_t)emu_refuel,
        .find = (uintptr_t)emu_find,
        .load = (uintptr_t)emu_load,
        .store = (uintptr_t)emu_store,
        .atomic = (uintptr_t)emu_atomic,
        .declare = (uintptr_t)emu_declare,
        .log = (uintptr_t)emu_log,
        .report = (uintptr_t)report,
        .find_lanes = (uintptr_t)emu_find_lanes,
        .load_lanes = (uintptr_t)emu_load_lanes,
        .store_lanes = (uintptr_t)emu_store_lanes,
        .atomic_lanes = (uintptr_t)emu_atomic_lanes,
    };
}

static bool add_worker(emu_launch *launch) {
    if (!GROW(launch->workers, launch->worker_capacity, launch->worker_count + 1))
        return false;
    worker *self = aligned_alloc(_Alignof(worker), sizeof *self);
    if (!self)
        return false;
    memset(self, 0, sizeof *self);
    self->launch = launch;
    self->oldest_turn = UINT64_MAX;
    self->abi.calls = host_calls();
    self->abi.lanes = (uintptr_t)self->lanes;
    launch->workers[launch->worker_count++] = self;
    return true;
}

static void destroy_worker(worker *self) {
    free(self->table);
    free(self->formula_values);
    free(self->scratch);
    free(self->scratch_shadow);
    free(self->scratch_origins);
    free(self->unwritten_objects);
    free(self->faults);
    free(self->log_lines);
    text_free(&self->log);
    free(self);
}

static bool reserve_scratch(worker *self, size_t size) {
    if (self->scratch && size <= self->scratch_capacity)
        return true;
    free(self->scratch);
    self->scratch_capacity = (size / CACHE_LINE + 1) * CACHE_LINE;
    self->scratch = aligned_alloc(CACHE_LINE, self->scratch_capacity);
    return self->scratch != NULL;
}

/* Rows are padded, so a threadgroup that has several may need every SIMD-group. */
static size_t count_frames(const worker *self) {
    const uint32_t *size = self->launch->dispatch->group_size;
    if (!self->program->resumes)
        return 1;
    if (self->row && (size[1] > 1 || size[2] > 1))
        return EMU_MAX_SIMDGROUPS;
    return (size[0] * size[1] * size[2] + EMU_LANES - 1) / EMU_LANES;
}

static bool take_program(worker *self, const emu_program *program) {
    const emu_launch *launch = self->launch;
    self->program = program;
    self->sites = program->sites;
    self->row = emu_program_row(program);
    self->has_shadows = program->shadows;
    self->has_run_a_group = false;
    self->group.runnable = self->group.waiting = self->group.running = 0;
    const size_t bytes = launch->threadgroup_bytes + count_frames(self) * program->frame_bytes;
    if (!GROW(self->table, self->table_capacity, launch->object_count) ||
        !GROW(self->formula_values, self->formula_capacity, program->longest_formula) ||
        !reserve_scratch(self, bytes) || (program->shadows && !emu_shadow_prepare(self, bytes)))
        return false;
    emu_objects_publish(self);

    emu_worker *abi = &self->abi;
    abi->objects = (uintptr_t)self->table;
    abi->frames = (uintptr_t)(self->scratch + launch->threadgroup_bytes);
    abi->frame_stride = program->resumes ? program->frame_bytes : 0;
    abi->shadow_distance = (uintptr_t)self->scratch_shadow - (uintptr_t)self->scratch;
    return true;
}

static void begin_worker(worker *self) {
    const emu_launch *launch = self->launch;
    const emu_dispatch *dispatch = launch->dispatch;
    self->objects = launch->objects;
    self->race = launch->race;
    self->checks = dispatch->checks | (dispatch->timeout > 0 ? 1U << EMU_TIMEOUT : 0);
    self->turn = self->claimed_end = 0;
    self->fault_count = 0;
    emu_worker *abi = &self->abi;
    abi->fuel = FIRST_FUEL_SLICE;
    memcpy(abi->grid_threads, dispatch->threads, sizeof abi->grid_threads);
    memcpy(abi->grid_groups, launch->grid_groups, sizeof abi->grid_groups);
    memcpy(abi->requested_size, dispatch->group_size, sizeof abi->requested_size);
}

/* Threadgroups that an interpreting worker had claimed must not be left behind. */
static worker *choose_worker(emu_launch *launch) {
    worker *chosen = NULL;
    for (uint32_t i = 0; i < launch->started_workers; i++) {
        worker *each = launch->workers[i];
        if (each->state == WORKER_HANDED_OVER)
            return each;
        if (each->state == WORKER_FREE)
            chosen = each;
    }
    if (!chosen)
        begin_worker(chosen = launch->workers[launch->started_workers++]);
    return chosen;
}

worker *emu_worker_join(emu_launch *launch, const emu_program *program) {
    pthread_mutex_lock(&launch->lock);
    worker *self = program->code && launch->offered ? NULL : choose_worker(launch);
    if (self)
        self->state = WORKER_BUSY;
    pthread_mutex_unlock(&launch->lock);
    if (!self)
        return NULL;
    if (!take_program(self, program)) {
        emu_out_of_memory(launch);
        self->claimed_end = 0;
    }
    self->saved_float_mode = emu_get_float_mode();
    emu_set_float_mode(FLOAT_MODE_DEFAULT |
                       (launch->dispatch->options.keep_denormals ? 0 : FLOAT_MODE_FLUSH));
    return self;
}

void emu_worker_leave(worker *self, bool hands_over) {
    emu_launch *launch = self->launch;
    emu_set_float_mode(self->saved_float_mode);
    pthread_mutex_lock(&launch->lock);
    self->state = hands_over ? WORKER_HANDED_OVER : WORKER_FREE;
    pthread_mutex_unlock(&launch->lock);
}

emu_launch *emu_launch_create(void) {
    emu_launch *launch = calloc(1, sizeof *launch);
    if (!launch)
        return NULL;
    launch->start = (uintptr_t)start;
    pthread_mutex_init(&launch->lock, NULL);
    return launch;
}

void emu_launch_destroy(emu_launch *launch) {
    for (size_t i = 0; i < launch->worker_count; i++)
        destroy_worker(launch->workers[i]);
    free((void *)launch->workers);
    free(launch->objects);
    emu_race_destroy(launch->race);
    pthread_mutex_destroy(&launch->lock);
    free(launch);
}

int emu_launch_begin(emu_launch *launch, const emu_program *program, const emu_dispatch *dispatch) {
    launch->program = program;
    launch->dispatch = dispatch;
    atomic_store_explicit(&launch->offered, NULL, memory_order_relaxed);
    atomic_store_explicit(&launch->started_workers, 0, memory_order_relaxed);
    atomic_store_explicit(&launch->stopped, false, memory_order_relaxed);
    atomic_store_explicit(&launch->out_of_memory, false, memory_order_relaxed);
    launch->wanted_workers = emu_groups_plan(launch);
    if (!emu_objects_bind(launch) || (dispatch->checks >> EMU_RACE & 1 && !emu_race_begin(launch)))
        return 0;
    while (launch->worker_count < launch->wanted_workers)
        if (!add_worker(launch))
            return 0;
    emu_timeout_begin(launch);
    return (int)launch->wanted_workers;
}

bool emu_launch_offer(emu_launch *launch, const emu_program *compiled) {
    if (!emu_program_may_take_over(compiled, launch->program))
        return false;
    launch->offered = compiled;
    return true;
}

bool emu_launch_end(emu_launch *launch, const emu_sink *sink) {
    if (launch->dispatch->checks >> EMU_RACE & 1)
        emu_race_end(launch);
    emu_log_deliver(launch, sink);
    emu_faults_deliver(launch, sink);
    return !launch->out_of_memory;
}
