/* MTLIndirectCommandBuffer, for dispatches that the host encodes. A command is a launch's state and
 * grid. Programs may change it until they commit, so it is read only then. */
#include "emulator/framework/metal/commands.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COMMANDS = 1 << 20 };

typedef struct mtl_indirect_descriptor {
    ns_object base;
    MTLIndirectCommandType types;
    bool inherits_pipeline, inherits_buffers;
    uint64_t buffer_count, threadgroup_count;
} mtl_indirect_descriptor;

typedef struct mtl_indirect_command {
    ns_object base;
    const mtl_indirect_descriptor *rules;
    launch_state state; /* owns its pipeline and storage */
    launch_grid grid;
    bool has_grid, has_barrier;
} mtl_indirect_command;

typedef struct mtl_indirect_buffer {
    mtl_resource resource;
    mtl_indirect_descriptor *rules;
    uint64_t count;
    _Atomic(mtl_indirect_command *) *commands; /* each made on first use */
} mtl_indirect_buffer;

typedef struct indirect_execution {
    const mtl_indirect_buffer *buffer;
    NSRange range;
    launch_place place;
    launch_state inherited;
} indirect_execution;

/* Commands */

static void set_pipeline(RECEIVER(mtl_indirect_command), const mtl_pipeline *pipeline) {
    (void)EXPECT(pipeline->indirect_command_buffers,
                 "the pipeline's descriptor must have supportIndirectCommandBuffers");
    (void)EXPECT(!self->rules->inherits_pipeline, "inheritPipelineState must be off");
    object_retain(pipeline);
    object_release(self->state.pipeline);
    self->state.pipeline = pipeline;
}

static void set_buffer(RECEIVER(mtl_indirect_command), const mtl_buffer *buffer, uint64_t offset,
                       uint64_t index) {
    (void)EXPECT(!self->rules->inherits_buffers, "inheritBuffers must be off");
    (void)EXPECT(index < self->rules->buffer_count,
                 "index (%" PRIu64 ") must be less than maxKernelBufferBindCount (%" PRIu64 ")",
                 index, self->rules->buffer_count);
    if (index >= SLOT_COUNT)
        return;
    object_release(self->state.bindings[index].storage);
    self->state.bindings[index] =
        (binding){.storage = object_retain(buffer->storage),
                  .offset = checked_offset(THIS_CALL, buffer->storage, offset)};
}

static void set_threadgroup_length(RECEIVER(mtl_indirect_command), uint64_t length,
                                   uint64_t index) {
    if (EXPECT(index < SLOT_COUNT, "index (%" PRIu64 ") must be less than %d", index, SLOT_COUNT))
        self->state.threadgroup_lengths[index] = checked_threadgroup_length(THIS_CALL, length);
}

static void set_grid(RECEIVER(mtl_indirect_command), MTLSize size, MTLSize group_size,
                     grid_kind kind) {
    const MTLIndirectCommandType type = kind == GRID_OF_GROUPS
                                            ? MTLIndirectCommandTypeConcurrentDispatch
                                            : MTLIndirectCommandTypeConcurrentDispatchThreads;
    (void)EXPECT(self->rules->types & type, "commandTypes must include this kind of dispatch");
    self->grid = (launch_grid){.kind = kind, .size = size, .group_size = group_size};
    self->has_grid = true;
}

static void set_barrier(RECEIVER(mtl_indirect_command), bool has_barrier) {
    self->has_barrier = has_barrier;
}

static void reset_command(RECEIVER(mtl_indirect_command)) {
    object_release(self->state.pipeline);
    for (int i = 0; i < SLOT_COUNT; i++)
        object_release(self->state.bindings[i].storage);
    self->state = (launch_state){0};
    self->has_grid = self->has_barrier = false;
}

static void destroy_command(void *object) {
    mtl_indirect_command *self = object;
    reset_command(self, NULL);
    object_release(self->rules);
}

class_spec mtl_indirect_command_class = {
    .name = "MTLIndirectComputeCommand",
    .is_protocol = true,
    .size = sizeof(mtl_indirect_command),
    .destroy = destroy_command,
};

/* Their buffer */

static void destroy_buffer(void *object) {
    mtl_indirect_buffer *self = object;
    for (uint64_t i = 0; i < self->count; i++)
        object_release(self->commands[i]);
    free((void *)self->commands);
    object_release(self->rules);
}

class_spec mtl_indirect_buffer_class = {
    .name = "MTLIndirectCommandBuffer",
    .super = &mtl_resource_class,
    .is_protocol = true,
    .size = sizeof(mtl_indirect_buffer),
    .destroy = destroy_buffer,
};

static mtl_indirect_buffer *new_buffer(RECEIVER(mtl_device),
                                       const mtl_indirect_descriptor *descriptor, uint64_t count,
                                       MTLResourceOptions options) {
    if (!EXPECT(count > 0, "maxCommandCount must not be 0"))
        return NULL;
    if (count > MOST_COMMANDS)
        return explain_nil(self, cmd, "maxCommandCount is more than 1048576");
    mtl_indirect_buffer *buffer = resource_new(&mtl_indirect_buffer_class, self, NULL,
                                               modes_of(options, MTLHazardTrackingModeTracked));
    buffer->rules = object_clone(descriptor);
    buffer->count = count;
    buffer->commands = (_Atomic(mtl_indirect_command *) *)allocate(count, sizeof(void *));
    return buffer;
}

static mtl_indirect_command *command_at(RECEIVER(mtl_indirect_buffer), uint64_t index) {
    REQUIRE(index < self->count, "index (%" PRIu64 ") must be less than %" PRIu64, index,
            self->count);
    if (self->commands[index] == NULL) {
        mtl_indirect_command *made = object_new(&mtl_indirect_command_class);
        made->rules = object_retain(self->rules);
        self->commands[index] = made;
    }
    return object_lend(self->commands[index]);
}

static bool holds(const mtl_indirect_buffer *buffer, NSRange range) {
    return range.location <= buffer->count && range.length <= buffer->count - range.location;
}

#define OUTSIDE(buffer) "the range must lie within the %" PRIu64 " commands", (buffer)->count

static void reset_range(RECEIVER(mtl_indirect_buffer), NSRange range) {
    if (!EXPECT(holds(self, range), OUTSIDE(self)))
        return;
    for (uint64_t i = range.location; i < range.location + range.length; i++)
        if (self->commands[i] != NULL)
            reset_command(self->commands[i], cmd);
}

/* Running them */

static void execute(RECEIVER(mtl_compute_encoder), const mtl_indirect_buffer *buffer,
                    NSRange range) {
    const indirect_execution execution = {buffer, range, next_launch_place(self, cmd), self->state};
    if (!NEED(holds(buffer, range), OUTSIDE(buffer)))
        return;
    mtl_command_buffer *commands = self->encoder.commands;
    command_buffer_adopt(commands, object_retain(buffer));
    command_buffer_add(commands, (command){.kind = COMMAND_EXECUTE,
                                           .execution = command_buffer_keep(commands, &execution,
                                                                            sizeof execution)});
}

static launch_state state_for(const indirect_execution *execution,
                              const mtl_indirect_command *each) {
    mtl_command_buffer *commands = execution->place.commands;
    launch_state state = each->state;
    if (each->rules->inherits_pipeline)
        state.pipeline = execution->inherited.pipeline;
    if (each->rules->inherits_buffers)
        memcpy(state.bindings, execution->inherited.bindings, sizeof state.bindings);
    if (state.pipeline != NULL)
        command_buffer_adopt(commands, object_retain(state.pipeline));
    for (int i = 0; i < SLOT_COUNT; i++)
        if (state.bindings[i].storage != NULL)
            command_buffer_adopt(commands, object_retain(state.bindings[i].storage));
    return state;
}

/* The commands are concurrent, and a barrier makes its command wait for those before it. */
static void expand(const indirect_execution *execution) {
    launch_place place = execution->place;
    place.is_concurrent = true;
    for (uint64_t i = 0; i < execution->range.length; i++) {
        const mtl_indirect_command *each =
            execution->buffer->commands[execution->range.location + i];
        if (each == NULL || !each->has_grid)
            continue;
        const launch_state state = state_for(execution, each);
        place.follows_barrier |= each->has_barrier;
        if (NEED_AT(place.commands, place.site, state.pipeline != NULL,
                    "an indirect command has no pipeline") &&
            encode_launch(place, &state, &each->grid))
            place.follows_barrier = false;
    }
}

void expand_indirect_commands(mtl_command_buffer *commands) {
    command *encoded = commands->commands;
    const size_t count = commands->command_count;
    size_t first = 0;
    while (first < count && encoded[first].kind != COMMAND_EXECUTE)
        first++;
    if (first == count)
        return;
    commands->commands = NULL;
    commands->command_count = 0;
    for (size_t i = 0; i < count; i++)
        if (encoded[i].kind == COMMAND_EXECUTE)
            expand(encoded[i].execution);
        else
            command_buffer_add(commands, encoded[i]);
    free(encoded);
}

static void set_descriptor_defaults(void *object) {
    mtl_indirect_descriptor *self = object;
    self->buffer_count = self->threadgroup_count = SLOT_COUNT;
}

class_spec mtl_indirect_descriptor_class = {
    .name = "MTLIndirectCommandBufferDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_indirect_descriptor),
    .set_defaults = set_descriptor_defaults,
};

#include "methods/metal/indirect.inc"
