/* The state of a running dispatch, and of each thread that works on it. */
#ifndef FOIL_RUNTIME_WORKER_H
#define FOIL_RUNTIME_WORKER_H

#include "emulator/runtime/abi.h"
#include "emulator/runtime/program.h"
#include "support/text.h"

#include <pthread.h>

enum { CACHE_LINE = 64, FOUND_OBJECTS = 16 };

/* Callers pass constants, so that each combination becomes code of its own. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Every lane of `mask`, lowest first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare. */
#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (uint32_t lane##_rest = (mask), lane = 0;                                                  \
         lane##_rest && ((lane) = (uint32_t)__builtin_ctz(lane##_rest), true);                     \
         lane##_rest &= lane##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct fault_record fault_record;
typedef struct race_state race_state;
typedef struct race_order race_order;

/* An object as one dispatch binds it. */
typedef struct {
    const program_object *declaration;
    const emu_buffer *buffer; /* NULL unless it is bound device memory */
    uint64_t pointer, first, length;
    uint8_t *host;           /* NULL for what lies in a worker's scratch */
    uint64_t scratch_offset; /* a thread object's is that of SIMD-group 0 */
    race_order *order;       /* NULL unless `race` watches it */
    bool is_in_frame;
} bound_object;

typedef struct {
    uint64_t turn;
    size_t start;
} log_line;

/* Masks have a bit for each SIMD-group, and arrays an entry. */
typedef struct {
    uint32_t all, runnable, waiting;
    uint32_t next_lanes[EMU_MAX_SIMDGROUPS]; /* what runs when its turn comes */
    uint32_t barriers[EMU_MAX_SIMDGROUPS];   /* where each waiting one is */
    uint32_t skipped_lanes[EMU_MAX_SIMDGROUPS], skipped_barriers[EMU_MAX_SIMDGROUPS];
    uint32_t running; /* what the program was last given */
    uint64_t random;
} group_state;

typedef struct {
    _Alignas(CACHE_LINE)
        emu_worker abi; /* first, so that the program's pointer serves as one to this */
    emu_lanes lanes[EMU_MAX_SIMDGROUPS];
    emu_launch *launch;
    enum { WORKER_FREE, WORKER_BUSY, WORKER_HANDED_OVER } state;
    const emu_program *program; /* the launch's, or the one that took over */
    const program_site *sites;
    const bound_object *objects;
    race_state *race;
    unsigned checks;
    bool has_shadows;

    /* A turn is a threadgroup's position in the order of running. */
    uint64_t turn, claimed_end;
    atomic_uint_fast64_t oldest_turn; /* for other workers; UINT64_MAX when idle */
    bool has_run_a_group;             /* of this dispatch */
    uint32_t row, laid_out_row, simdgroup_count;
    group_state group;
    uint64_t spent_fuel; /* by this threadgroup */
    uint32_t polls;
    uint64_t saved_float_mode;

    emu_object *table;
    size_t table_capacity;
    uint32_t found[FOUND_OBJECTS]; /* recent answers of `find`, by id */
    uint64_t (*formula_values)[EMU_LANES];
    size_t formula_capacity;

    /* Threadgroup memory and then the frames. The shadow has a byte for each of its bytes, and the
     * origins an entry for each 4. */
    uint8_t *scratch, *scratch_shadow;
    uint32_t *scratch_origins;
    size_t scratch_capacity, shadow_capacity, origin_capacity;
    uint32_t *unwritten_objects; /* by load site: where it last found unwritten memory */
    size_t unwritten_capacity;

    fault_record *faults;
    size_t fault_count, fault_capacity;
    text_buffer log;
    log_line *log_lines;
    size_t log_count, log_capacity, log_delivered;
    uint64_t dropped_log_lines;
} worker;

struct emu_launch {
    uint64_t start; /* first, as abi.md says */
    const emu_program *program;
    _Atomic(const emu_program *) offered; /* machine code that takes over; may be NULL */
    const emu_dispatch *dispatch;

    bound_object *objects;
    size_t object_count, object_capacity;
    uint64_t threadgroup_bytes;

    uint32_t grid_groups[3];
    uint64_t group_count, claim_size;
    bool has_edge_groups;
    double deadline;
    race_state *race; /* NULL until a dispatch is checked for races */

    pthread_mutex_t lock; /* guards the workers' states, and atomics on a buffer's last word */
    worker **workers;
    size_t worker_count, worker_capacity;
    uint32_t wanted_workers;
    atomic_uint started_workers;
    atomic_bool stopped, out_of_memory;

    char apart[CACHE_LINE]; /* keeps the counter off the lines that workers read */
    atomic_uint_fast64_t next_turn;
};

/* Makes the calling thread a worker that runs `program`, with the kernel's floating-point mode.
 * NULL if the program is bytecode, and machine code has been offered. */
worker *emu_worker_join(emu_launch *launch, const emu_program *program);

/* The reverse. A worker that hands over keeps its claimed threadgroups for the next to join. */
void emu_worker_leave(worker *self, bool hands_over);

static inline bool emu_checks(const worker *self, emu_check check) {
    return self->checks >> check & 1;
}

/* Ends the dispatch, and makes emu_launch_end fail. */
static inline void emu_out_of_memory(emu_launch *launch) {
    launch->out_of_memory = true;
    launch->stopped = true;
}

#endif
