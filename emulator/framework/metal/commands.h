/* Command queues, command buffers and encoders. Encoders validate and record commands, and nothing
 * reaches the emulator before a command buffer's turn has come. */
#ifndef FOIL_FRAMEWORK_COMMANDS_H
#define FOIL_FRAMEWORK_COMMANDS_H

#include "emulator/framework/metal/programs.h"
#include "emulator/framework/metal/resources.h"

typedef enum {
    COMMAND_DISPATCH,
    COMMAND_BARRIER,
    COMMAND_COPY,
    COMMAND_FILL,
    COMMAND_SIGNAL,
    COMMAND_WAIT,
} command_kind;

/* Everything that a command points to is kept alive by its command buffer. */
typedef struct command {
    command_kind kind;
    union {
        struct {
            foil_launch_desc desc;
            size_t declared_begin, declared_end; /* its share of the command buffer's list */
        } dispatch;
        struct {
            foil_buffer *to, *from;
            int64_t to_offset, from_offset, length;
            uint8_t value;
        } blit;
        struct {
            foil_event *event;
            uint64_t value;
        } sync;
    };
} command;

typedef struct mtl_command_queue {
    mtl_object object;
    foil_queue *stream;
    dispatch_queue *handlers; /* runs its command buffers' handlers, in order */
    mtl_log_state *log_state;
    uint64_t capacity;

    /* The lock guards the fields below, and the state of the queue's command buffers. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ns_array *residency_sets;
    ns_array *enqueued;  /* command buffers that have a place in line, but are not submitted */
    ns_array *unwatched; /* submitted ones whose completion has not been asked for */
    uint64_t unfinished, running; /* those made, and those submitted, that have not completed */
    bool is_submitting;           /* one thread at a time feeds `stream` */
    bool wants_completions;       /* that thread is to watch whatever is unwatched */
} mtl_command_queue;

enum {
    MTL_STATUS_NOT_ENQUEUED = 0,
    MTL_STATUS_ENQUEUED = 1,
    MTL_STATUS_SCHEDULED = 3, /* which follows at once on committing */
    MTL_STATUS_COMPLETED = 4,
    MTL_STATUS_ERROR = 5,
};

/* Holds no references. */
typedef struct buffer_list {
    mtl_buffer **items;
    size_t count;
} buffer_list;

void buffer_list_add(buffer_list *list, mtl_buffer *buffer);

typedef struct mtl_command_buffer {
    mtl_object object;
    mtl_command_queue *queue;
    bool retains_references;
    uint64_t error_options;

    command *commands;
    size_t command_count, submitted_count;
    ns_array *references;
    buffer_list unretained; /* what the program has promised to keep alive */
    buffer_list declared;   /* with useResource */
    ns_array *residency_sets, *scheduled_handlers, *completed_handlers;
    bool has_open_encoder;
    uint64_t debug_depth;

    _Atomic uint64_t status;
    bool is_announced, is_finished; /* its scheduled, and its completed, handlers have returned */
    ns_error *error;
    double start_time, end_time;
} mtl_command_buffer;

extern class_spec mtl_command_queue_class, mtl_command_queue_descriptor_class,
    mtl_command_buffer_class, mtl_command_buffer_descriptor_class;
extern const method_spec device_queue_methods[], queue_command_buffer_methods[];

/* Takes a place among the queue's unfinished command buffers, waiting for one if need be. */
void queue_reserve(mtl_command_queue *queue, SEL cmd);
/* Submits the committed command buffers at the head of the line. `watch` also asks for the
 * completion of all that are submitted. Call it without the lock. */
void queue_advance(mtl_command_queue *queue, bool watch);
/* Asks for the completion of every queue's submitted command buffers. */
void queues_watch_all(void);
/* When a wait that only another of the program's threads can end counts as a deadlock. */
uint64_t deadlock_deadline(void);

void command_buffer_add(mtl_command_buffer *commands, const command *added);
/* Keeps an object alive until the work has ended, taking over the caller's reference. */
void *command_buffer_adopt(mtl_command_buffer *commands, const void *object);
/* The same for a buffer, unless the program has promised to. The caller keeps its reference. */
void command_buffer_use(mtl_command_buffer *commands, mtl_buffer *buffer);
/* Records the first thing that went wrong. */
void command_buffer_fail(mtl_command_buffer *commands, foil_status status, const char *message);
/* Sets the final status, runs the handlers, and wakes whoever waits. */
void command_buffer_complete(mtl_command_buffer *commands);
/* Nothing can be encoded after a commit, or while an encoder is open. */
void require_encodable(RECEIVER(const mtl_command_buffer));

typedef struct mtl_encoder {
    mtl_object object;
    mtl_command_buffer *commands;
    ns_array *updated_fences;
    uint64_t debug_depth;
    bool has_ended;
} mtl_encoder;

extern class_spec mtl_encoder_class, mtl_blit_encoder_class, mtl_blit_pass_class,
    mtl_compute_encoder_class, mtl_compute_pass_class;
extern const method_spec command_buffer_blit_methods[], command_buffer_compute_methods[];

/* Opens an autoreleased encoder. */
void *encoder_open(RECEIVER(mtl_command_buffer), const class_spec *spec);

#define REQUIRE_OPEN()                                                                             \
    REQUIRE(!((const mtl_encoder *)self)->has_ended, "the encoder has had endEncoding")

#endif
