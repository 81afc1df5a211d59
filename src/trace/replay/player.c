#include "trace/replay/player.h"

#include "core/backend.h"
#include "support/json.h"
#include "trace/format/pointers.h"
#include "trace/replay/sources.h"

#include <stdlib.h>
#include <string.h>

foil_status player_init(player *self, foil_device *device, const trace_reader *trace,
                        const char *source_root) {
    const size_t count = trace->pipeline_count + 1;
    *self = (player){.device = device,
                     .trace = trace,
                     .source_root = source_root,
                     .libraries = calloc(count, sizeof *self->libraries),
                     .pipelines = calloc(count, sizeof *self->pipelines),
                     .is_edited = calloc(count, sizeof *self->is_edited)};
    return self->libraries && self->pipelines && self->is_edited ? FOIL_OK : core_out_of_memory();
}

void player_free(player *self) {
    for (size_t i = 0; self->libraries && self->pipelines && i < self->trace->pipeline_count; i++) {
        foil_pipeline_release(self->pipelines[i]);
        foil_library_release(self->libraries[i]);
    }
    free(self->libraries);
    free(self->pipelines);
    free(self->is_edited);
}

static foil_status make_library(player *self, const trace_pipeline *recorded) {
    const size_t number = recorded->number;
    for (size_t i = 0; i < self->trace->pipeline_count; i++) {
        if (self->libraries[i] &&
            self->trace->pipelines[i]->library_hash == recorded->library_hash) {
            self->libraries[number] = foil_library_retain(self->libraries[i]);
            self->is_edited[number] = self->is_edited[i];
            return FOIL_OK;
        }
    }
    trace_sources sources;
    foil_status status = sources_load(&recorded->library, self->source_root, &sources);
    if (status == FOIL_OK)
        status = foil_library_create(self->device, &sources.desc, &self->libraries[number]);
    self->is_edited[number] = sources.is_edited;
    self->found_sources |= sources.found_any;
    sources_free(&sources);
    return status;
}

static foil_status find_pipeline(player *self, const trace_pipeline *recorded,
                                 foil_pipeline **pipeline) {
    const size_t number = recorded->number;
    foil_status status = self->libraries[number] ? FOIL_OK : make_library(self, recorded);
    foil_pipeline_desc desc = recorded->desc;
    desc.lenient = true; /* whatever ran once runs again */
    if (status == FOIL_OK && !self->pipelines[number])
        status = foil_pipeline_create(self->libraries[number], &desc, &self->pipelines[number]);
    *pipeline = self->pipelines[number];
    return status;
}

/* What one launch needs, by the dispatch's buffers. */
typedef struct {
    const trace_dispatch *recorded;
    foil_buffer **buffers; /* NULL for inline bytes */
    uint8_t **bytes;
    uint64_t *addresses;
    arena memory;
} stage;

static foil_status check_size(const player *self, const trace_dispatch *recorded) {
    int64_t total = 0;
    for (size_t i = 0; i < recorded->buffer_count; i++)
        total += recorded->buffers[i].before.length;
    const int64_t room = foil_device_get_info(self->device)->limits.recommended_memory;
    if (room > 0 && total > room)
        return core_fail(FOIL_ERROR_MEMORY, "its buffers take %lld bytes, and the device has %lld",
                         (long long)total, (long long)room);
    return FOIL_OK;
}

static foil_status make_buffers(const player *self, stage *set) {
    const size_t count = set->recorded->buffer_count;
    foil_status status = check_size(self, set->recorded);
    for (size_t i = 0; i < count && status == FOIL_OK; i++) {
        const trace_buffer *recorded = &set->recorded->buffers[i];
        const foil_buffer_desc desc = {.length = recorded->before.length,
                                       .storage = FOIL_STORAGE_SHARED,
                                       .zeroed = true,
                                       .label = recorded->label};
        if (!recorded->is_inline)
            status = foil_buffer_create(self->device, &desc, &set->buffers[i]);
        set->bytes[i] = recorded->is_inline ? arena_array(&set->memory, (size_t)desc.length, 1)
                                            : foil_buffer_contents(set->buffers[i]);
        set->addresses[i] = foil_buffer_address(set->buffers[i]);
        if (status == FOIL_OK)
            status = set->bytes[i] ? contents_load(&recorded->before, set->bytes[i])
                                   : core_out_of_memory();
    }
    for (size_t i = 0; i < count && status == FOIL_OK; i++)
        status = pointers_relocate(set->bytes[i], &set->recorded->buffers[i].before, set->addresses,
                                   count);
    return status;
}

static foil_argument make_argument(stage *set, const trace_argument *recorded) {
    foil_argument argument = {.slot = recorded->parameter->slot};
    if (recorded->parameter->is_threadgroup) {
        argument.threadgroup_length = recorded->threadgroup_length;
    } else if (set->buffers[recorded->buffer]) {
        argument.buffer = set->buffers[recorded->buffer];
        argument.offset = recorded->offset;
    } else {
        argument.bytes = set->bytes[recorded->buffer];
        argument.length = set->recorded->buffers[recorded->buffer].before.length;
    }
    if (recorded->layout_json && argument.buffer) {
        char *text = json_to_line(recorded->layout_json, 0);
        argument.layout = arena_string(&set->memory, text);
        set->memory.failed |= !text;
        free(text);
    }
    return argument;
}

static foil_status launch(stage *set, foil_pipeline *pipeline, foil_queue *queue) {
    const trace_dispatch *recorded = set->recorded;
    foil_argument arguments[2 * SLOT_COUNT];
    for (size_t i = 0; i < recorded->argument_count; i++)
        arguments[i] = make_argument(set, &recorded->arguments[i]);
    if (set->memory.failed)
        return core_out_of_memory();
    const foil_status status =
        foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                        .queue = queue,
                                        .threads = recorded->threads,
                                        .groups = recorded->groups,
                                        .group_size = recorded->group_size,
                                        .arguments = arguments,
                                        .argument_count = (int64_t)recorded->argument_count,
                                        .declared = set->buffers,
                                        .declared_count = (int64_t)recorded->declared_count,
                                        .label = recorded->label,
                                        .lenient = true});
    return status == FOIL_OK ? foil_queue_wait(queue) : status;
}

static bool uses_addresses(const trace_dispatch *recorded) {
    bool uses = recorded->declared_count > 0;
    for (size_t i = 0; i < recorded->argument_count && !uses; i++)
        uses = layout_type_has_pointers(recorded->arguments[i].parameter->layout.type);
    return uses;
}

static foil_status collect(stage *set, trace_buffer *results) {
    const size_t count = set->recorded->buffer_count;
    pointer_target *targets = arena_array(&set->memory, count + 1, sizeof *targets);
    size_t target_count = 0;
    if (!targets)
        return core_out_of_memory();
    const bool has_pointers = uses_addresses(set->recorded);
    for (size_t i = 0; i < count && has_pointers; i++)
        if (set->buffers[i])
            targets[target_count++] =
                (pointer_target){set->addresses[i], results[i].before.length, i};
    pointer_targets_sort(targets, target_count);
    foil_status status = FOIL_OK;
    for (size_t i = 0; i < count && status == FOIL_OK; i++) {
        contents *after = &results[i].after;
        *after = (contents){.length = results[i].before.length, .memory = set->bytes[i]};
        if (results[i].is_writable)
            status =
                pointers_capture(set->bytes[i], 0, after->length, targets, target_count, after);
    }
    return status;
}

foil_status player_run(player *self, const trace_dispatch *recorded, foil_queue *queue,
                       performance *result) {
    const size_t count = recorded->buffer_count;
    *result = (performance){*recorded, calloc(count + 1, sizeof *result->buffers), false};
    trace_buffer *results = result->dispatch.buffers = calloc(count + 1, sizeof *results);
    stage set = {.recorded = recorded, .buffers = result->buffers};
    set.bytes = arena_array(&set.memory, count + 1, sizeof *set.bytes);
    set.addresses = arena_array(&set.memory, count + 1, sizeof *set.addresses);
    for (size_t i = 0; results && i < count; i++) {
        results[i] = recorded->buffers[i];
        results[i].after = (contents){0};
    }

    foil_pipeline *pipeline = NULL;
    foil_status status = results && set.buffers && !set.memory.failed
                             ? find_pipeline(self, recorded->pipeline, &pipeline)
                             : core_out_of_memory();
    if (status == FOIL_OK)
        status = make_buffers(self, &set);
    if (status == FOIL_OK)
        status = launch(&set, pipeline, queue);
    result->faulted = status == FOIL_ERROR_FAULT;
    if (status == FOIL_OK || result->faulted)
        status = collect(&set, results);
    arena_release(&set.memory);
    return status;
}

void performance_free(performance *self) {
    for (size_t i = 0; self->buffers && self->dispatch.buffers && i < self->dispatch.buffer_count;
         i++) {
        contents_free(&self->dispatch.buffers[i].after);
        foil_buffer_release(self->buffers[i]);
    }
    free(self->dispatch.buffers);
    free(self->buffers);
}
