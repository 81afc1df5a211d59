/* Runs a batch. Consecutive dispatches become steps, and consecutive steps of one program share a
 * single OpenCL launch, whose workers come back here for each next step. Short steps cost less than
 * waking those workers, so the batch's own thread starts on them alone. */
#include "emulator/device/emulator.h"

#include "support/grow.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_STEPS = 64,
    IDLE_SPINS = 20000, /* about as long as it takes to wake a sleeping worker */
};

typedef struct {
    const backend_dispatch *command;
    emulator_kernel kernel;
    emu_dispatch dispatch;
    emu_buffer inline_bytes[SLOT_COUNT];
} step;

typedef struct {
    opencl_queue *native;
    emu_launch *launch;
    const backend_batch *batch;
    int threads;

    step steps[MAX_STEPS];
    size_t step_count;
    size_t enqueued;        /* steps that have been started */
    atomic_bool is_in_pocl; /* some of them may still be running there */
    emu_buffer **declared;
    size_t declared_count, declared_capacity;

    /* The workers' progress. */
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    atomic_size_t current;
    bool begun;
    int places; /* for more workers in the current step */
    int active;
    bool out_of_memory;
} runner;

foil_status emulator_queue_create(backend_device *device, backend_queue *queue) {
    runner *self = calloc(1, sizeof *self);
    if (!self)
        return core_out_of_memory();
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->advanced, NULL);
    self->threads = (int)device->info.compute_units;
    self->launch = emu_launch_create();
    queue->state = self;
    foil_status status = self->launch ? opencl_check_process() : core_out_of_memory();
    if (status == FOIL_OK)
        status = opencl_queue_create(&self->native);
    if (status != FOIL_OK)
        emulator_queue_destroy(device, queue);
    return status;
}

void emulator_queue_destroy(backend_device *device, backend_queue *queue) {
    (void)device;
    runner *self = queue->state;
    opencl_queue_destroy(self->native);
    if (self->launch)
        emu_launch_destroy(self->launch);
    pthread_cond_destroy(&self->advanced);
    pthread_mutex_destroy(&self->lock);
    free((void *)self->declared);
    free(self);
    queue->state = NULL;
}

/* The workers' side. */

static void forward_fault(void *context, const emu_fault *fault) {
    const runner *self = context;
    emulator_report(&self->batch->sink, self->steps[self->current].command, fault);
}

static void forward_log(void *context, const char *line) {
    const runner *self = context;
    self->batch->sink.log(self->batch->sink.context, line);
}

static bool is_cancelled(const backend_batch *batch) {
    return batch->cancelled && atomic_load(batch->cancelled);
}

static void begin_step(runner *self) {
    const step *next = &self->steps[self->current];
    opencl_program_pin(next->kernel.native);
    if (!self->out_of_memory && !is_cancelled(self->batch)) {
        self->places = emu_launch_begin(self->launch, next->kernel.program, &next->dispatch);
        self->begun = self->places > 0;
        self->out_of_memory = !self->begun;
    }
    if (!self->begun)
        self->current++;
    else if (self->places > 1)
        pthread_cond_broadcast(&self->advanced);
}

/* A worker returns only once every threadgroup has been claimed, so no other need join. */
static void leave_step(runner *self) {
    self->places = 0;
    if (--self->active > 0)
        return;
    const emu_sink sink = {.fault = forward_fault, .log = forward_log, .context = self};
    if (!emu_launch_end(self->launch, &sink))
        self->out_of_memory = true;
    self->begun = false;
    self->current++;
}

static void await_next_step(runner *self) {
    const size_t seen = self->current;
    pthread_mutex_unlock(&self->lock);
    int spins = IDLE_SPINS;
    while (spins > 0 && atomic_load_explicit(&self->current, memory_order_relaxed) == seen)
        spins--;
    pthread_mutex_lock(&self->lock);
    if (self->current == seen)
        pthread_cond_wait(&self->advanced, &self->lock);
}

static void *next_launch(void *context, uint64_t end, void *previous) {
    runner *self = context;
    void *launch = NULL;
    pthread_mutex_lock(&self->lock);
    if (previous)
        leave_step(self);
    while (!launch && self->current < end) {
        if (!self->begun) {
            begin_step(self);
        } else if (self->places > 0) {
            self->places--;
            self->active++;
            launch = self->launch;
        } else if (self->current + 1 < end) {
            await_next_step(self);
        } else {
            break;
        }
    }
    if (!launch)
        pthread_cond_broadcast(&self->advanced);
    pthread_mutex_unlock(&self->lock);
    return launch;
}

/* The side of the thread that runs the batch. */

/* Brings in PoCL's threads, which stay for the steps that follow. Without them the work goes on. */
static void call_for_help(void *context) {
    runner *self = context;
    if (self->is_in_pocl)
        return;
    const step *running = &self->steps[self->current];
    self->is_in_pocl = true;
    opencl_enqueue(self->native, running->kernel.native, running->dispatch.max_workers - 1,
                   next_launch, self, self->enqueued);
}

static foil_status enqueue_steps(runner *self) {
    const size_t first = self->enqueued;
    if (first == self->step_count)
        return FOIL_OK;
    int workers = 1;
    bool are_short = true;
    for (const step *each = &self->steps[first]; each < &self->steps[self->step_count]; each++) {
        const int useful = emu_useful_workers(&each->dispatch);
        workers = useful > workers ? useful : workers;
        are_short &= useful == 1 || emu_is_short(each->kernel.program, &each->dispatch);
    }
    self->enqueued = self->step_count;
    opencl_program *program = self->steps[first].kernel.native;
    if (are_short && !self->is_in_pocl &&
        opencl_work_here(program, next_launch, self, self->step_count))
        return FOIL_OK;
    self->is_in_pocl = true;
    return opencl_enqueue(self->native, program, workers, next_launch, self, self->step_count);
}

static foil_status finish_steps(runner *self) {
    if (self->step_count == 0)
        return FOIL_OK;
    const foil_status enqueued = enqueue_steps(self);
    const foil_status finished = self->is_in_pocl ? opencl_finish(self->native) : FOIL_OK;
    self->is_in_pocl = false;
    pthread_mutex_lock(&self->lock);
    const bool out_of_memory = self->out_of_memory;
    self->step_count = self->enqueued = self->declared_count = self->current = 0;
    self->out_of_memory = false;
    pthread_mutex_unlock(&self->lock);
    if (out_of_memory)
        return core_fail(FOIL_ERROR_MEMORY, "out of host memory while running a kernel");
    return enqueued != FOIL_OK ? enqueued : finished;
}

static foil_status make_room(runner *self, const backend_dispatch *command) {
    const size_t needed = self->declared_count + command->declared_count;
    /* An indirect grid is whatever the earlier steps leave in its buffer. */
    if (self->step_count < MAX_STEPS && needed <= self->declared_capacity &&
        command->grid != BACKEND_GRID_INDIRECT)
        return FOIL_OK;
    const foil_status status = finish_steps(self);
    if (status == FOIL_OK && !GROW(self->declared, self->declared_capacity, needed))
        return core_out_of_memory();
    return status;
}

static foil_status set_grid(emu_dispatch *dispatch, const backend_dispatch *command) {
    uint32_t size[3];
    memcpy(size, command->size, sizeof size);
    if (command->grid == BACKEND_GRID_INDIRECT) {
        const emu_buffer *counts = command->indirect->state;
        memcpy(size, (const char *)counts->data + command->indirect_offset, sizeof size);
    }
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t group = command->group_size[axis];
        const uint64_t threads =
            command->grid == BACKEND_GRID_THREADS ? size[axis] : (uint64_t)size[axis] * group;
        if (threads > UINT32_MAX && size[0] && size[1] && size[2])
            return core_fail(FOIL_ERROR_INVALID,
                             "an indirect launch of '%s' asks for %u groups of %u threads along "
                             "%c, and the limit is %u threads",
                             command->pipeline->desc.kernel, size[axis], group, "xyz"[axis],
                             UINT32_MAX);
        dispatch->threads[axis] = (uint32_t)threads;
        dispatch->group_size[axis] = group;
    }
    return FOIL_OK;
}

static void set_arguments(runner *self, step *next) {
    const backend_dispatch *command = next->command;
    emu_dispatch *dispatch = &next->dispatch;
    for (size_t i = 0; i < command->binding_count; i++) {
        const backend_binding *binding = &command->bindings[i];
        const int slot = binding->parameter->slot;
        if (binding->parameter->space == FOIL_SPACE_THREADGROUP) {
            dispatch->threadgroup_lengths[slot] = (uint32_t)binding->length;
        } else if (binding->buffer) {
            dispatch->bindings[slot] = (emu_binding){.buffer = binding->buffer->state,
                                                     .offset = (uint64_t)binding->offset};
        } else if (binding->bytes) {
            next->inline_bytes[slot] =
                (emu_buffer){.data = (void *)binding->bytes, .length = (uint64_t)binding->length};
            dispatch->bindings[slot].buffer = &next->inline_bytes[slot];
        }
    }
    if (command->declared_count > 0)
        dispatch->declared = self->declared + self->declared_count;
    dispatch->declared_count = command->declared_count;
    for (size_t i = 0; i < command->declared_count; i++)
        self->declared[self->declared_count++] = command->declared[i]->state;
}

static foil_status add_step(runner *self, const backend_dispatch *command,
                            bool concurrent_with_next) {
    foil_status status = make_room(self, command);
    if (status != FOIL_OK)
        return status;
    const backend_settings *settings = &self->batch->settings;
    const int workers = (int)settings->own[EMULATOR_WORKERS];
    step *next = &self->steps[self->step_count];
    next->command = command;
    next->dispatch = (emu_dispatch){
        .checks = emulator_kernel_checks(settings),
        .options = emulator_options(settings),
        .seed = settings->seed,
        .timeout = settings->timeout,
        .concurrent = command->concurrent,
        .concurrent_with_next = concurrent_with_next,
        .cancelled = self->batch->cancelled,
        .max_workers = workers > 0 && workers < self->threads ? workers : self->threads,
        .call_for_help = call_for_help,
        .help_context = self,
    };
    status = set_grid(&next->dispatch, command);
    const uint32_t *threads = next->dispatch.threads;
    if (status != FOIL_OK || threads[0] == 0 || threads[1] == 0 || threads[2] == 0)
        return status;
    set_arguments(self, next);

    status = emulator_pipeline_kernel(command->pipeline, &next->dispatch, &next->kernel);
    if (status == FOIL_OK && self->step_count > 0 && next[-1].kernel.native != next->kernel.native)
        status = enqueue_steps(self);
    if (status == FOIL_OK)
        self->step_count++;
    return status;
}

static foil_status run_command(runner *self, const backend_command *command) {
    const backend_command *next = command + 1;
    if (command->kind == BACKEND_DISPATCH)
        return add_step(self, &command->dispatch,
                        next < self->batch->commands + self->batch->command_count &&
                            next->kind == BACKEND_DISPATCH && next->dispatch.concurrent);
    if (command->kind != BACKEND_COPY && command->kind != BACKEND_FILL)
        return FOIL_OK;
    const foil_status status = finish_steps(self);
    if (status != FOIL_OK)
        return status;
    if (command->kind == BACKEND_COPY)
        emulator_copy(&command->copy);
    else
        emulator_fill(&command->fill);
    return FOIL_OK;
}

foil_status emulator_run(backend_device *device, backend_queue *queue, backend_batch *batch) {
    (void)device;
    runner *self = queue->state;
    foil_status status = opencl_check_process();
    if (status != FOIL_OK)
        return status;
    self->batch = batch;
    for (size_t i = 0; i < batch->command_count && status == FOIL_OK && !is_cancelled(batch); i++)
        status = run_command(self, &batch->commands[i]);
    const foil_status finished = finish_steps(self);
    if (finished != FOIL_OK)
        return finished;
    if (status == FOIL_OK && is_cancelled(batch))
        return core_fail(FOIL_ERROR_CANCELLED, "the work was cancelled");
    return status;
}
