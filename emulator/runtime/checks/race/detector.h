/* A race detector for one address space, and the events that drive it. It sees threadgroups one
 * after another, and nothing of the worker that ran them but what the events say. */
#ifndef FOIL_RACE_DETECTOR_H
#define FOIL_RACE_DETECTOR_H

#include "emulator/runtime/checks/race/order.h"
#include "emulator/runtime/worker.h"

/* These say who made an access, for reports. */
typedef struct {
    const emu_program *program;
    uint32_t threads[3], group_size[3];
} past_dispatch;

typedef struct {
    uint32_t start, dispatch, position[3];
} past_group;

typedef struct {
    bool is_device;       /* or else it is for threadgroup memory */
    bool is_for_textures; /* which are device memory that other flags order */
    uint32_t now;
    uint32_t last_barrier_time; /* whatever its flags */
    uint64_t turn;              /* of the latest threadgroup */
    uint32_t thread_count;
    uint32_t fence_times[EMU_MAX_THREADS]; /* of each thread's latest, for textures */
    race_history history;
    race_history constants; /* for constants.c; of the latest dispatch alone */
    race_order order;
    past_dispatch *dispatches;
    past_group *groups;
    size_t dispatch_count, dispatch_capacity, group_count, group_capacity;
} race_detector;

typedef struct {
    enum { EVENT_GROUP, EVENT_BARRIER, EVENT_SYNCHRONIZE, EVENT_ACCESS, EVENT_ATOMIC } type;
    uint32_t simdgroup, lanes;
    const program_site *site;
    union {
        struct {
            uint64_t turn;
            uint32_t position[3], thread_count;
        } group;
        bool is_whole; /* no lane is left out of the synchronisation */
        struct {
            const bound_object *object;
            uint64_t offset; /* of the first lane */
            uint64_t moment; /* the worker's, which puts reports in order */
            uint32_t size;
            access_kind kind;
            lane_pattern pattern;
            const int32_t *distances; /* by lane; NULL if the pattern says it all */
            const uint8_t *written; /* from the first lane to the last; NULL unless it is a store */
        };
    };
} race_event;

/* detector.c. A dispatch that `continues` races with those before it. False when memory runs out.
 */
bool detector_begin(race_detector *self, const emu_launch *launch, bool continues);
void detector_forget(race_detector *self);
void detector_free(race_detector *self);
/* `reporter` gets the faults. */
void detector_apply(race_detector *self, worker *reporter, const race_event *event);

/* Each gives one of Metal's mem_flags. */
static inline unsigned detector_space(const race_detector *self) {
    return self->is_for_textures ? MEMORY_TEXTURE
           : self->is_device     ? MEMORY_DEVICE
                                 : MEMORY_THREADGROUP;
}
static inline unsigned race_space_of(const bound_object *object) {
    return !object->buffer           ? MEMORY_THREADGROUP
           : object->buffer->texture ? MEMORY_TEXTURE
                                     : MEMORY_DEVICE;
}

/* Whether a barrier or fence orders the detector's memory. */
static inline bool detector_is_ordered_by(const race_detector *self, const emu_launch *launch,
                                          const program_site *site) {
    return launch->dispatch->options.lenient_barriers || site->flags & detector_space(self);
}

/* In bytes, from an access's first lane to another. */
static inline int64_t race_distance(const race_event *event, uint32_t lane) {
    if (event->distances)
        return event->distances[lane];
    return event->pattern == LANES_TOGETHER
               ? 0
               : (int64_t)(lane - __builtin_ctz(event->lanes)) * event->size;
}

/* Threadgroup memory goes by its place in the scratch. */
static inline uintptr_t race_address(const bound_object *object, uint64_t offset) {
    return (object->host ? (uintptr_t)object->host : object->scratch_offset) + offset;
}

/* runs.c checks all the lanes of an access. */
extern void (*const race_check_lanes[ISA_COUNT])(race_detector *self, worker *reporter,
                                                 const race_event *event);

/* conflict.c checks one of them, at `offset`. Returns whether it races. */
bool race_check_lane(race_detector *self, worker *reporter, const race_event *event, uint32_t lane,
                     uint64_t offset);

/* constants.c checks an access to an object that `aliases_constant`. */
void race_check_constants(race_detector *self, worker *reporter, const race_event *event);

/* In order of gravity. */
typedef enum {
    RACE_NONE,
    RACE_SAME_VALUE,
    RACE_UNFENCED, /* a read of a texel that the same thread wrote */
    RACE_AFTER_READ,
    RACE_LOCK_STEP,
    RACE_OVER_CONSTANT, /* a write of what was read as `constant` */
    RACE_HARMFUL,       /* this and the rest are errors */
    RACE_STALE_CONSTANT /* a read as `constant` of what was written */
} race_gravity;

typedef struct {
    race_gravity gravity;
    past_access access, other;
    uint64_t offset;
} race_conflict;

/* report.c */
void race_report(const race_detector *self, worker *reporter, const race_event *event,
                 race_conflict conflict);

#endif
