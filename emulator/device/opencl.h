/* Runs programs on PoCL's CPU device, which every emulator device in the process shares. */
#ifndef FOIL_DEVICE_OPENCL_H
#define FOIL_DEVICE_OPENCL_H

#include <foil/base.h>

typedef struct {
    char version[256]; /* of PoCL, with its LLVM and build options */
    char device[256];
    char identity[1024]; /* everything about PoCL and the CPU that a binary depends on */
    int threads;
} opencl_facts;

/* Finds the device on first use. The other functions need this to have succeeded. */
foil_status opencl_open(void);

const opencl_facts *opencl_get_facts(void);

/* The child of a fork has none of PoCL's threads. There the second fails, saying so. */
bool opencl_is_forked(void);
foil_status opencl_check_process(void);

typedef struct opencl_program opencl_program;

/* Loads a binary from the builder. It compiles nothing. */
foil_status opencl_program_load(const void *binary, size_t size, const char *options,
                                opencl_program **program);
void opencl_program_destroy(opencl_program *program);

typedef struct opencl_queue opencl_queue;

foil_status opencl_queue_create(opencl_queue **queue);
void opencl_queue_destroy(opencl_queue *queue);

/* Gives a worker the next launch to pass to `foil_main`, or NULL to stop. `previous` is the launch
 * that it has just returned from, and NULL the first time. */
typedef void *opencl_next_launch(void *context, uint64_t tag, void *previous);

/* Starts at least `workers` workers once the queue's earlier ones have all stopped. */
foil_status opencl_enqueue(opencl_queue *queue, opencl_program *program, int workers,
                           opencl_next_launch *next, void *context, uint64_t tag);
foil_status opencl_finish(opencl_queue *queue);

/* Keeps the machine code loaded, which PoCL does only while it runs. A worker calls this. */
void opencl_program_pin(opencl_program *program);

/* Makes the calling thread the only worker, which saves two hand-overs between threads. False, with
 * nothing done, until the program has been pinned, or if this thread has little stack left. */
bool opencl_work_here(opencl_program *program, opencl_next_launch *next, void *context,
                      uint64_t tag);

#endif
