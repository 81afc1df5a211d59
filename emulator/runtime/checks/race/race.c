/* Picks the objects to watch, and turns what a worker does into events for the detectors. */
#include "emulator/runtime/checks/race/race.h"

#include "emulator/runtime/checks/race/screen.h"
#include "emulator/runtime/checks/race/turns.h"
#include "emulator/runtime/objects.h"
#include "support/grow.h"

#include <stdlib.h>

/* Keeps a slice of fuel short. */
enum { EVENT_FUEL = 40 };

/* Buffers and textures each have a detector that all workers share. */
enum { BUFFERS, TEXTURES, SHARED_DETECTORS };

typedef struct {
    race_screen threadgroup;
    race_claim claims[SHARED_DETECTORS];
} race_worker;

struct race_state {
    shared_detector shared[SHARED_DETECTORS];
    bool watches[SHARED_DETECTORS]; /* if not, workers need not keep their turns */
    race_worker **workers;
    size_t worker_count, worker_capacity;
};

static bool can_race(const emu_launch *launch, const bound_object *object) {
    const object_kind kind = object->declaration->kind;
    if (kind != OBJECT_BUFFER)
        return kind == OBJECT_THREADGROUP || kind == OBJECT_THREADGROUP_ARGUMENT;
    if (!object->buffer || object->buffer->id == 0 || launch->dispatch->is_sample)
        return false;
    if (!object->declaration->only_read || launch->dispatch->concurrent ||
        launch->dispatch->concurrent_with_next)
        return true;
    for (size_t i = 1; i < launch->object_count; i++) {
        const bound_object *other = &launch->objects[i];
        if (other->buffer && !other->declaration->only_read && emu_objects_overlap(object, other))
            return true;
    }
    return false;
}

static bool aliases_constant(const emu_launch *launch, const bound_object *object) {
    for (size_t i = 1; object->buffer && !object->buffer->texture && i < launch->object_count;
         i++) {
        const bound_object *other = &launch->objects[i];
        const bound_object *writer = object->declaration->read_only ? other : object;
        if (other->buffer && !other->buffer->texture &&
            other->declaration->read_only != object->declaration->read_only &&
            !writer->declaration->only_read && emu_objects_overlap(object, other))
            return true;
    }
    return false;
}

static race_state *create_state(void) {
    race_state *race = calloc(1, sizeof *race);
    if (!race)
        return NULL;
    for (int i = 0; i < SHARED_DETECTORS; i++) {
        race->shared[i].detector.is_device = true;
        race->shared[i].detector.is_for_textures = i == TEXTURES;
        pthread_mutex_init(&race->shared[i].lock, NULL);
        pthread_cond_init(&race->shared[i].advanced, NULL);
    }
    return race;
}

static bool add_worker(race_state *race) {
    if (!GROW(race->workers, race->worker_capacity, race->worker_count + 1))
        return false;
    race_worker *added = race->workers[race->worker_count] = calloc(1, sizeof *added);
    race->worker_count += added != NULL;
    return added != NULL;
}

bool emu_race_begin(emu_launch *launch) {
    if (!launch->race && !(launch->race = create_state()))
        return false;
    race_state *race = launch->race;
    race->watches[BUFFERS] = race->watches[TEXTURES] = false;
    for (size_t i = 1; i < launch->object_count; i++) {
        bound_object *object = &launch->objects[i];
        object->is_watched = can_race(launch, object);
        if (object->is_watched && object->buffer)
            race->watches[object->buffer->texture ? TEXTURES : BUFFERS] = true;
        object->aliases_constant = object->is_watched && aliases_constant(launch, object);
    }
    for (size_t i = 0; i < launch->wanted_workers; i++)
        if ((i == race->worker_count && !add_worker(race)) ||
            !screen_begin(&race->workers[i]->threadgroup, launch))
            return false;
    for (int i = 0; i < SHARED_DETECTORS; i++) {
        race->shared[i].next_turn = 0;
        if (!detector_begin(&race->shared[i].detector, launch, launch->dispatch->concurrent))
            return false;
    }
    return true;
}

void emu_race_end(emu_launch *launch) {
    if (launch->dispatch->concurrent_with_next)
        return;
    for (int i = 0; i < SHARED_DETECTORS; i++) {
        detector_forget(&launch->race->shared[i].detector);
        launch->race->shared[i].detector.dispatch_count = 0;
    }
}

void emu_race_destroy(race_state *race) {
    if (!race)
        return;
    for (size_t i = 0; i < race->worker_count; i++) {
        screen_free(&race->workers[i]->threadgroup);
        for (int k = 0; k < SHARED_DETECTORS; k++)
            free(race->workers[i]->claims[k].journal.bytes);
        free(race->workers[i]);
    }
    free((void *)race->workers);
    for (int i = 0; i < SHARED_DETECTORS; i++) {
        detector_free(&race->shared[i].detector);
        pthread_cond_destroy(&race->shared[i].advanced);
        pthread_mutex_destroy(&race->shared[i].lock);
    }
    free(race);
}

static race_worker *part_of(const worker *self) {
    return self->launch->race->workers[self->number];
}

void emu_race_begin_claim(worker *self) {
    for (int i = 0; i < SHARED_DETECTORS; i++)
        if (self->launch->race->watches[i])
            turns_begin_claim(&self->launch->race->shared[i], &part_of(self)->claims[i], self);
}

void emu_race_end_claim(worker *self) {
    for (int i = 0; i < SHARED_DETECTORS; i++)
        if (self->launch->race->watches[i])
            turns_end_claim(&self->launch->race->shared[i], &part_of(self)->claims[i], self);
}

static inline void submit(worker *self, const race_event *event, unsigned spaces) {
    const emu_launch *launch = self->launch;
    self->abi.fuel -= EVENT_FUEL;
    if (spaces & MEMORY_THREADGROUP && launch->threadgroup_bytes)
        screen_submit(&part_of(self)->threadgroup, self, event);
    for (int i = 0; i < SHARED_DETECTORS; i++)
        if (spaces & (i == TEXTURES ? MEMORY_TEXTURE : MEMORY_DEVICE) && launch->race->watches[i])
            turns_submit(&launch->race->shared[i], &part_of(self)->claims[i], self, event);
}

enum { ALL_SPACES = MEMORY_DEVICE | MEMORY_THREADGROUP | MEMORY_TEXTURE };

void emu_race_begin_group(worker *self) {
    const uint32_t *position = self->abi.group;
    const race_event event = {.type = EVENT_GROUP,
                              .group = {.turn = self->turn,
                                        .position = {position[0], position[1], position[2]},
                                        .thread_count = self->simdgroup_count * EMU_LANES}};
    submit(self, &event, ALL_SPACES);
}

void emu_race_barrier(worker *self, const program_site *site) {
    submit(self, &(race_event){.type = EVENT_BARRIER, .site = site}, ALL_SPACES);
}

/* Lanes that have finished take part in a barrier, as finished threads do in a threadgroup's. */
void emu_race_synchronize(worker *self, const program_site *site, uint32_t lanes,
                          uint32_t finished) {
    const race_event event = {
        .type = EVENT_SYNCHRONIZE,
        .simdgroup = self->abi.simdgroup,
        .lanes = lanes,
        .site = site,
        .is_whole = lanes == self->abi.existing_lanes[self->abi.simdgroup] ||
                    (site->kind == SITE_SIMD_BARRIER && (lanes | finished) == UINT32_MAX)};
    if (site->kind != SITE_FENCE || site->scope != SCOPE_THREAD)
        submit(self, &event, ALL_SPACES);
    else
        submit(self, &event, MEMORY_TEXTURE); /* the only memory where a thread can pass itself */
}

void emu_race_access(worker *self, const lane_access *access, const uint8_t *written) {
    const bool is_regular = access->pattern == LANES_IN_ORDER || access->pattern == LANES_TOGETHER;
    const race_event event = {
        .type = EVENT_ACCESS,
        .simdgroup = self->abi.simdgroup,
        .lanes = access->mask,
        .site = access->site,
        .object = access->object,
        .offset = access->offset,
        .moment = self->moment++,
        .size = access->size,
        .kind = written ? ACCESS_WRITE : ACCESS_READ,
        .pattern = access->pattern,
        .distances = is_regular ? NULL : access->distances,
        .written = written ? written + (size_t)__builtin_ctz(access->mask) * access->size : NULL};
    submit(self, &event, race_space_of(access->object));
}

static race_event thread_event(worker *self, const program_site *site, const bound_object *object,
                               uint64_t offset) {
    return (race_event){.type = EVENT_ACCESS,
                        .simdgroup = self->abi.simdgroup,
                        .lanes = UINT32_C(1) << self->abi.lane,
                        .site = &self->sites[site->number],
                        .object = object,
                        .offset = offset,
                        .moment = self->moment++,
                        .size = site->count * site->width,
                        .pattern = LANES_TOGETHER};
}

void emu_race_thread_access(worker *self, const program_site *site, const bound_object *object,
                            uint64_t offset, const uint8_t *written) {
    race_event event = thread_event(self, site, object, offset);
    event.kind = written ? ACCESS_WRITE : ACCESS_READ;
    event.written = written;
    submit(self, &event, race_space_of(object));
}

void emu_race_atomic(worker *self, const program_site *site, const bound_object *object,
                     uint64_t offset, bool wrote) {
    race_event event = thread_event(self, site, object, offset);
    event.type = EVENT_ATOMIC;
    event.kind = wrote ? ACCESS_ATOMIC_WRITE : ACCESS_ATOMIC_READ;
    /* Without a fence, an atomic orders nothing in another address space. */
    submit(self, &event, self->program->fences ? ALL_SPACES : race_space_of(object));
}
