/* Runs a batch as one command buffer. */
#include "metal/metal.h"
#include "support/clock.h"

#include <string.h>

enum { MTL_USAGE_READ_WRITE = 3, MTL_STATUS_COMPLETED = 4 };
enum { MTL_ERROR_TIMEOUT = 2, MTL_ERROR_PAGE_FAULT = 3, MTL_ERROR_OUT_OF_MEMORY = 8 };

void metal_use_encoder(metal_encoding *state, metal_encoder_kind kind) {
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

/* Metal's validation ends the process if a kernel can write what setBytes: gave it, so that gets a
 * buffer of its own, which the command buffer keeps alive. NULL bytes are zeros. */
static void bind_bytes(metal_encoding *state, const foil_parameter *parameter, const void *bytes,
                       uint64_t length) {
    static const char zeros[METAL_INLINE_BYTES] = {0};
    const uint64_t slot = (uint64_t)parameter->slot;
    if (parameter->is_read_only && length <= sizeof zeros) {
        mtl_compute_set_bytes(state->encoder, bytes ? bytes : zeros, length, slot);
        return;
    }
    objc_id scratch = mtl_device_new_buffer(state->device->device, length, MTL_RESOURCE_SHARED);
    state->failed |= !scratch;
    if (scratch && bytes)
        memcpy(mtl_buffer_contents(scratch), bytes, length);
    mtl_compute_set_buffer(state->encoder, scratch, 0, slot);
    ns_release(scratch);
}

/* Foil lets a kernel go without an argument that it does not touch. Metal's validation ends the
 * process instead, and an encoder would supply an earlier launch's. */
static void bind_placeholder(metal_encoding *state, const foil_parameter *parameter) {
    const uint64_t size = parameter->type->size > 0 ? (uint64_t)parameter->type->size : 1;
    if (parameter->space == FOIL_SPACE_THREADGROUP)
        mtl_compute_set_group_memory(state->encoder,
                                     (size + METAL_GROUP_MEMORY_UNIT - 1) /
                                         METAL_GROUP_MEMORY_UNIT * METAL_GROUP_MEMORY_UNIT,
                                     (uint64_t)parameter->slot);
    else
        bind_bytes(state, parameter, NULL, size);
}

static const backend_binding *find_binding(const backend_dispatch *dispatch,
                                           const foil_parameter *parameter, int slot) {
    for (size_t i = 0; i < dispatch->binding_count; i++)
        if (dispatch->bindings[i].parameter == parameter && dispatch->bindings[i].slot == slot)
            return &dispatch->bindings[i];
    return NULL;
}

static void bind_memory(metal_encoding *state, const backend_dispatch *dispatch,
                        const foil_parameter *parameter) {
    const backend_binding *binding = find_binding(dispatch, parameter, parameter->slot);
    const uint64_t slot = (uint64_t)parameter->slot;
    if (!binding || (binding->buffer && binding->offset == binding->buffer->length))
        bind_placeholder(state, parameter);
    else if (parameter->space == FOIL_SPACE_THREADGROUP)
        mtl_compute_set_group_memory(state->encoder, (uint64_t)binding->length, slot);
    else if (binding->buffer)
        mtl_compute_set_buffer(state->encoder, metal_object_of(binding->buffer),
                               metal_offset_in(binding->buffer, binding->offset), slot);
    else
        bind_bytes(state, parameter, binding->bytes, (uint64_t)binding->length);
}

/* An element that the launch lacks is set to nil, or the encoder would keep an earlier one. */
static void bind_handles(const metal_encoding *state, const backend_dispatch *dispatch,
                         const foil_parameter *parameter) {
    for (int slot = parameter->slot; slot < parameter->slot + parameter->slot_count; slot++) {
        const backend_binding *binding = find_binding(dispatch, parameter, slot);
        if (parameter->texture)
            mtl_compute_set_texture(state->encoder,
                                    binding ? metal_texture_of(binding->texture) : NULL,
                                    (uint64_t)slot);
        else
            mtl_compute_set_sampler(state->encoder, binding ? binding->sampler->state : NULL,
                                    (uint64_t)slot);
    }
}

static mtl_size size_of(const uint32_t size[3]) {
    return (mtl_size){size[0], size[1], size[2]};
}

static void encode_dispatch(metal_encoding *state, const backend_dispatch *dispatch) {
    objc_id encoder = state->encoder;
    mtl_compute_set_pipeline(encoder, dispatch->pipeline->state);
    const foil_pipeline_info *info = &dispatch->pipeline->info;
    for (int64_t i = 0; i < info->parameter_count; i++) {
        const foil_parameter *parameter = &info->parameters[i];
        if (parameter->is_used && parameter->space == FOIL_SPACE_NONE)
            bind_handles(state, dispatch, parameter);
        else if (parameter->is_used)
            bind_memory(state, dispatch, parameter);
    }
    for (size_t i = 0; i < dispatch->declared_texture_count; i++) {
        const backend_texture *texture = dispatch->declared_textures[i];
        /* The two enumerations have the same bits for reading and writing. */
        mtl_compute_use_resource(encoder, metal_texture_of(texture),
                                 texture->info.usage & MTL_USAGE_READ_WRITE);
    }
    for (size_t i = 0; i < dispatch->declared_count; i++)
        mtl_compute_use_resource(encoder, metal_object_of(dispatch->declared[i]),
                                 MTL_USAGE_READ_WRITE);

    const mtl_size group = size_of(dispatch->group_size);
    if (dispatch->grid == BACKEND_GRID_INDIRECT)
        mtl_compute_dispatch_indirect(
            encoder, metal_object_of(dispatch->indirect),
            metal_offset_in(dispatch->indirect, dispatch->indirect_offset), group);
    else if (dispatch->grid == BACKEND_GRID_THREADS)
        mtl_compute_dispatch_threads(encoder, size_of(dispatch->size), group);
    else
        mtl_compute_dispatch_groups(encoder, size_of(dispatch->size), group);
}

/* Each run of concurrent dispatches has an encoder to itself, and Metal orders the encoders. */
static void start_dispatch(metal_encoding *state, const backend_batch *batch, size_t index) {
    const backend_command *next =
        index + 1 < batch->command_count ? &batch->commands[index + 1] : NULL;
    if (batch->commands[index].dispatch.concurrent && state->kind == ENCODER_CONCURRENT)
        return;
    if (next && next->kind == BACKEND_DISPATCH && next->dispatch.concurrent) {
        metal_use_encoder(state, ENCODER_NONE);
        metal_use_encoder(state, ENCODER_CONCURRENT);
    } else {
        metal_use_encoder(state, ENCODER_SERIAL);
    }
}

static void encode(metal_encoding *state, const backend_batch *batch, size_t index) {
    const backend_command *command = &batch->commands[index];
    switch (command->kind) {
    case BACKEND_DISPATCH:
        start_dispatch(state, batch, index);
        encode_dispatch(state, &command->dispatch);
        break;
    case BACKEND_COPY: metal_encode_copy(state, &command->copy); break;
    case BACKEND_FILL: metal_encode_fill(state, &command->fill); break;
    case BACKEND_COPY_PIXELS: metal_encode_pixel_copy(state, command->pixels); break;
    case BACKEND_MIPMAPS:
        metal_use_encoder(state, ENCODER_BLIT);
        mtl_blit_mipmaps(state->encoder, metal_texture_of(command->mipmaps));
        break;
    case BACKEND_SIGNAL:
        metal_use_encoder(state, ENCODER_NONE);
        mtl_commands_signal(state->commands, command->sync.event->state, command->sync.value);
        break;
    case BACKEND_WAIT:
        metal_use_encoder(state, ENCODER_NONE);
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

static foil_status run_in_pool(metal_device *device, objc_id queue, backend_batch *batch) {
    metal_encoding state = {.device = device, .commands = mtl_queue_command_buffer(queue)};
    for (size_t i = 0; i < batch->command_count; i++)
        encode(&state, batch, i);
    metal_use_encoder(&state, ENCODER_NONE);
    if (!state.commands || state.failed)
        return core_fail(FOIL_ERROR_DEVICE,
                         "Metal could not make a command buffer, or something in it");
    commit_and_wait(state.commands);
    /* Metal's clock stops while the machine sleeps, so only its duration carries over. */
    const double seconds =
        mtl_commands_end_time(state.commands) - mtl_commands_start_time(state.commands);
    batch->end_time = clock_seconds();
    batch->start_time = batch->end_time - (seconds > 0 ? seconds : 0);
    TRY(outcome_of(state.commands));
    return state.refusal ? core_fail(FOIL_ERROR_UNSUPPORTED, "%s", state.refusal) : FOIL_OK;
}

foil_status metal_run(backend_device *device, backend_queue *queue, backend_batch *batch) {
    objc_id pool = metal_pool();
    const foil_status status = run_in_pool(device->state, queue->state, batch);
    ns_release(pool);
    return status;
}
