/* Runs a batch as one command buffer. */
#include "metal/metal.h"
#include "support/clock.h"

#include <pthread.h>

enum { MTL_USAGE_READ_WRITE = 3, MTL_STATUS_COMPLETED = 4 };
enum { MTL_ERROR_TIMEOUT = 2, MTL_ERROR_PAGE_FAULT = 3, MTL_ERROR_OUT_OF_MEMORY = 8 };

/* Metal silently truncates a blit of 4 GiB or more. */
static const uint64_t longest_blit = UINT64_C(1) << 30;

typedef enum { ENCODER_NONE, ENCODER_SERIAL, ENCODER_CONCURRENT, ENCODER_BLIT } encoder_kind;

typedef struct {
    objc_id commands;
    objc_id encoder;
    encoder_kind kind;
    bool failed;
} encoding;

static void use_encoder(encoding *state, encoder_kind kind) {
    if (state->kind == kind)
        return;
    mtl_encoder_end(state->encoder);
    state->kind = kind;
    if (kind == ENCODER_NONE)
        state->encoder = NULL;
    else if (kind == ENCODER_BLIT)
        state->encoder = mtl_commands_blit(state->commands);
    else
        state->encoder =
            mtl_commands_compute(state->commands, kind == ENCODER_SERIAL ? MTL_DISPATCH_SERIAL
                                                                         : MTL_DISPATCH_CONCURRENT);
    if (kind != ENCODER_NONE && !state->encoder)
        state->failed = true;
}

static objc_id object_of(const backend_buffer *buffer) {
    return ((const metal_buffer *)buffer->state)->buffer;
}

static uint64_t offset_in(const backend_buffer *buffer, int64_t offset) {
    return ((const metal_buffer *)buffer->state)->offset + (uint64_t)offset;
}

/* Foil lets a kernel go without an argument that it does not touch. Metal's validation ends the
 * process instead, and an encoder would supply an earlier launch's. */
static void bind_placeholder(objc_id encoder, const foil_parameter *parameter) {
    static const char zeros[METAL_INLINE_BYTES] = {0};
    const uint64_t slot = (uint64_t)parameter->slot;
    const uint64_t size = parameter->type->size > 0 ? (uint64_t)parameter->type->size : 1;
    if (parameter->space == FOIL_SPACE_THREADGROUP)
        mtl_compute_set_group_memory(encoder,
                                     (size + METAL_GROUP_MEMORY_UNIT - 1) /
                                         METAL_GROUP_MEMORY_UNIT * METAL_GROUP_MEMORY_UNIT,
                                     slot);
    else if (size <= sizeof zeros)
        mtl_compute_set_bytes(encoder, zeros, size, slot);
    else
        mtl_compute_set_buffer(encoder, NULL, 0, slot);
}

static void bind_parameter(objc_id encoder, const backend_dispatch *dispatch,
                           const foil_parameter *parameter) {
    const backend_binding *binding = NULL;
    for (size_t i = 0; !binding && i < dispatch->binding_count; i++)
        if (dispatch->bindings[i].parameter == parameter)
            binding = &dispatch->bindings[i];
    const uint64_t slot = (uint64_t)parameter->slot;
    if (!binding || (binding->buffer && binding->offset == binding->buffer->length))
        bind_placeholder(encoder, parameter);
    else if (parameter->space == FOIL_SPACE_THREADGROUP)
        mtl_compute_set_group_memory(encoder, (uint64_t)binding->length, slot);
    else if (binding->buffer)
        mtl_compute_set_buffer(encoder, object_of(binding->buffer),
                               offset_in(binding->buffer, binding->offset), slot);
    else
        mtl_compute_set_bytes(encoder, binding->bytes, (uint64_t)binding->length, slot);
}

static mtl_size size_of(const uint32_t size[3]) {
    return (mtl_size){size[0], size[1], size[2]};
}

static void encode_dispatch(const encoding *state, const backend_dispatch *dispatch) {
    objc_id encoder = state->encoder;
    mtl_compute_set_pipeline(encoder, dispatch->pipeline->state);
    const foil_pipeline_info *info = &dispatch->pipeline->info;
    for (int64_t i = 0; i < info->parameter_count; i++)
        if (info->parameters[i].is_used)
            bind_parameter(encoder, dispatch, &info->parameters[i]);
    for (size_t i = 0; i < dispatch->declared_count; i++)
        mtl_compute_use_resource(encoder, object_of(dispatch->declared[i]), MTL_USAGE_READ_WRITE);

    const mtl_size group = size_of(dispatch->group_size);
    if (dispatch->grid == BACKEND_GRID_INDIRECT)
        mtl_compute_dispatch_indirect(encoder, object_of(dispatch->indirect),
                                      offset_in(dispatch->indirect, dispatch->indirect_offset),
                                      group);
    else if (dispatch->grid == BACKEND_GRID_THREADS)
        mtl_compute_dispatch_threads(encoder, size_of(dispatch->size), group);
    else
        mtl_compute_dispatch_groups(encoder, size_of(dispatch->size), group);
}

static uint64_t blit_length(int64_t length, uint64_t done) {
    const uint64_t left = (uint64_t)length - done;
    return left < longest_blit ? left : longest_blit;
}

static void encode_copy(objc_id encoder, const backend_copy *copy) {
    for (uint64_t done = 0; done < (uint64_t)copy->length; done += longest_blit)
        mtl_blit_copy(encoder, object_of(copy->from),
                      offset_in(copy->from, copy->from_offset) + done, object_of(copy->to),
                      offset_in(copy->to, copy->to_offset) + done, blit_length(copy->length, done));
}

static void encode_fill(objc_id encoder, const backend_fill *fill) {
    for (uint64_t done = 0; done < (uint64_t)fill->length; done += longest_blit) {
        const ns_range range = {offset_in(fill->buffer, fill->offset) + done,
                                blit_length(fill->length, done)};
        mtl_blit_fill(encoder, object_of(fill->buffer), range, fill->value);
    }
}

/* Each run of concurrent dispatches has an encoder to itself, and Metal orders the encoders. */
static void start_dispatch(encoding *state, const backend_batch *batch, size_t index) {
    const backend_command *next =
        index + 1 < batch->command_count ? &batch->commands[index + 1] : NULL;
    if (batch->commands[index].dispatch.concurrent && state->kind == ENCODER_CONCURRENT)
        return;
    if (next && next->kind == BACKEND_DISPATCH && next->dispatch.concurrent) {
        use_encoder(state, ENCODER_NONE);
        use_encoder(state, ENCODER_CONCURRENT);
    } else {
        use_encoder(state, ENCODER_SERIAL);
    }
}

static void encode(encoding *state, const backend_batch *batch, size_t index) {
    const backend_command *command = &batch->commands[index];
    switch (command->kind) {
    case BACKEND_DISPATCH:
        start_dispatch(state, batch, index);
        encode_dispatch(state, &command->dispatch);
        break;
    case BACKEND_COPY:
        use_encoder(state, ENCODER_BLIT);
        encode_copy(state->encoder, &command->copy);
        break;
    case BACKEND_FILL:
        use_encoder(state, ENCODER_BLIT);
        encode_fill(state->encoder, &command->fill);
        break;
    case BACKEND_SIGNAL:
        use_encoder(state, ENCODER_NONE);
        mtl_commands_signal(state->commands, command->sync.event->state, command->sync.value);
        break;
    case BACKEND_WAIT:
        use_encoder(state, ENCODER_NONE);
        mtl_commands_wait(state->commands, command->sync.event->state, command->sync.value);
        break;
    }
}

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool done;
} completion;

/* It captures one plain pointer, so Metal's copy of it needs no helpers. */
typedef struct {
    objc_block block;
    completion *waiter;
} completion_block;

static void on_completion(const completion_block *self, objc_id commands) {
    (void)commands;
    completion *waiter = self->waiter;
    pthread_mutex_lock(&waiter->lock);
    waiter->done = true;
    pthread_cond_signal(&waiter->changed);
    pthread_mutex_unlock(&waiter->lock);
}

static void commit_and_wait(objc_id commands) {
    enum { BLOCK_HAS_SIGNATURE = 1 << 30 };
    static const struct {
        unsigned long reserved, size;
        const char *signature;
    } descriptor = {0, sizeof(completion_block), "v16@?0@8"};
    completion waiter = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};
    const completion_block handler = {{.isa = metal_loaded_runtime()->stack_block_class,
                                       .flags = BLOCK_HAS_SIGNATURE,
                                       .invoke = (objc_function)on_completion,
                                       .descriptor = &descriptor},
                                      &waiter};
    mtl_commands_on_completion(commands, &handler.block);
    mtl_commands_commit(commands);
    pthread_mutex_lock(&waiter.lock);
    while (!waiter.done)
        pthread_cond_wait(&waiter.changed, &waiter.lock);
    pthread_mutex_unlock(&waiter.lock);
    pthread_cond_destroy(&waiter.changed);
    pthread_mutex_destroy(&waiter.lock);
}

static foil_status outcome_of(objc_id commands) {
    if (mtl_commands_status(commands) == MTL_STATUS_COMPLETED)
        return FOIL_OK;
    objc_id error = mtl_commands_error(commands);
    const int64_t code = ns_error_code(error);
    foil_status status = FOIL_ERROR_DEVICE;
    if (code == MTL_ERROR_PAGE_FAULT || code == MTL_ERROR_TIMEOUT)
        status = FOIL_ERROR_FAULT;
    else if (code == MTL_ERROR_OUT_OF_MEMORY)
        status = FOIL_ERROR_MEMORY;
    return core_fail(status, "%s", metal_error_text(error));
}

static foil_status run_in_pool(objc_id queue, backend_batch *batch) {
    encoding state = {.commands = mtl_queue_command_buffer(queue)};
    for (size_t i = 0; i < batch->command_count; i++)
        encode(&state, batch, i);
    use_encoder(&state, ENCODER_NONE);
    if (!state.commands || state.failed)
        return core_fail(FOIL_ERROR_DEVICE, "Metal could not make a command buffer or an encoder");
    commit_and_wait(state.commands);
    /* Metal's clock stops while the machine sleeps, so only its duration carries over. */
    const double seconds =
        mtl_commands_end_time(state.commands) - mtl_commands_start_time(state.commands);
    batch->end_time = clock_seconds();
    batch->start_time = batch->end_time - (seconds > 0 ? seconds : 0);
    return outcome_of(state.commands);
}

foil_status metal_run(backend_device *device, backend_queue *queue, backend_batch *batch) {
    (void)device;
    objc_id pool = metal_pool();
    const foil_status status = run_in_pool(queue->state, batch);
    ns_release(pool);
    return status;
}
