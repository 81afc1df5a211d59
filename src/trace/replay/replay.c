#include "support/file.h"
#include "trace/diff/judge.h"
#include "trace/format/describe.h"
#include "trace/replay/explain.h"
#include "trace/replay/export.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Each recorded queue has its own, so that a recording of the replay lines up with the original. */
typedef struct {
    foil_queue *queue;
    size_t last_dispatch;
} stream;

typedef struct {
    const foil_replay_desc *desc;
    tolerance_rules rules;
    trace_reader *trace;
    foil_comparison *comparison;
    player player;
    explainer explainer;
    stream *streams;
} replayer;

static foil_status add_explanation(replayer *self, const trace_dispatch *recorded,
                                   outcome *result) {
    text_buffer text = {0};
    const foil_status status =
        explain_dispatch(&self->explainer, &self->player, &self->rules, recorded, &text);
    result->explanation = arena_string(&self->comparison->strings, text_string(&text));
    text_free(&text);
    return status;
}

static foil_status replay_loaded(replayer *self, size_t index, const trace_dispatch *recorded,
                                 foil_queue *queue) {
    outcome *result = comparison_add(self->comparison, (int64_t)index, (int64_t)index,
                                     recorded->pipeline->desc.kernel, recorded->label);
    if (!result)
        return core_out_of_memory();
    performance played;
    foil_status status = player_run(&self->player, recorded, queue, &played);
    if (status == FOIL_OK && played.faulted)
        result->explanation = arena_copy(&self->comparison->strings, foil_last_error(),
                                         strcspn(foil_last_error(), "\n"));
    if (status == FOIL_OK)
        status = judge_dispatches(self->comparison, &self->rules, recorded, &played.dispatch);
    if (status == FOIL_OK && self->desc->export_directory)
        status = export_dispatch(self->desc->export_directory, index, recorded, &played.dispatch);
    if (played.faulted)
        result->verdict = VERDICT_FAULT;
    performance_free(&played);
    if (self->player.is_edited[recorded->pipeline->number])
        result->remarks |= REMARK_CODE_DIFFERS;
    if (status == FOIL_OK && self->desc->explain && result->verdict == VERDICT_KERNEL_DIFFERS)
        status = add_explanation(self, recorded, result);
    return status;
}

static foil_status replay_one(replayer *self, size_t index) {
    stream *own = &self->streams[self->trace->entries[index].stream];
    trace_dispatch recorded;
    foil_status status = reader_load(self->trace, index, &recorded);
    if (status == FOIL_OK)
        status = reader_verify(self->trace, &recorded);
    if (status == FOIL_OK && !own->queue)
        status = foil_queue_create(self->player.device, NULL, &own->queue);
    if (status == FOIL_OK &&
        (status = replay_loaded(self, index, &recorded, own->queue)) != FOIL_OK)
        core_set_error("cannot replay dispatch %zu of %s: %s", index, self->trace->path,
                       foil_last_error());
    if (status != FOIL_OK || self->desc->only_one || index == own->last_dispatch) {
        foil_queue_release(own->queue);
        own->queue = NULL;
    }
    dispatch_free(&recorded);
    return status;
}

static foil_status check_request(const foil_replay_desc *desc, const trace_reader *trace) {
    if (desc->only_one && (uint64_t)desc->dispatch >= trace->count)
        return core_fail(FOIL_ERROR_NOT_FOUND,
                         "%s has no dispatch %lld: it has %zu, counted from 0", desc->trace,
                         (long long)desc->dispatch, trace->count);
    if (desc->source_root && !file_is_directory(desc->source_root))
        return core_fail(FOIL_ERROR_NOT_FOUND, "the source root %s is not a directory",
                         desc->source_root);
    if (desc->export_directory && !file_make_directories(desc->export_directory))
        return core_fail(FOIL_ERROR_IO, "cannot make %s: %s", desc->export_directory,
                         strerror(errno));
    return FOIL_OK;
}

static foil_status replay_all(replayer *self) {
    const foil_replay_desc *desc = self->desc;
    const trace_reader *trace = self->trace;
    if (!(self->streams = calloc(trace->stream_count + 1, sizeof *self->streams)))
        return core_out_of_memory();
    for (size_t i = 0; i < trace->count; i++)
        self->streams[trace->entries[i].stream].last_dispatch = i;
    const size_t first = desc->only_one ? (size_t)desc->dispatch : 0;
    const size_t end = desc->only_one ? first + 1 : trace->count;
    foil_status status = FOIL_OK;
    for (size_t i = first; i < end && status == FOIL_OK; i++)
        status = replay_one(self, i);
    for (size_t i = 0; i < trace->stream_count; i++)
        foil_queue_release(self->streams[i].queue);
    free(self->streams);
    /* A mistyped root must not pass by testing the recorded sources against themselves. */
    if (status == FOIL_OK && desc->source_root && first < end && !self->player.found_sources)
        return core_fail(FOIL_ERROR_NOT_FOUND, "none of the sources of %s is under %s", desc->trace,
                         desc->source_root);
    return status;
}

static foil_status describe_sides(replayer *self) {
    comparison_describe_trace(self->comparison, 0, self->trace);
    const foil_device_info *info = foil_device_get_info(self->player.device);
    json_t *device = describe_device(info->backend, info);
    json_object_del(device, "op");
    comparison_side *replayed = &self->comparison->sides[1];
    replayed->dispatch_count = (int64_t)self->comparison->outcome_count;
    replayed->devices = json_pack("[o]", device);
    return replayed->devices ? FOIL_OK : core_out_of_memory();
}

foil_status foil_replay(foil_device *device, const foil_replay_desc *desc,
                        foil_comparison **comparison) {
    if (comparison)
        *comparison = NULL;
    if (!device || !desc || !desc->trace || !comparison)
        return core_fail(FOIL_ERROR_INVALID,
                         "foil_replay needs a device, a trace and a place for the result");
    replayer self = {.desc = desc};
    foil_status status = tolerance_rules_load(desc->tolerance, &self.rules);
    self.comparison = comparison_create(&self.rules, "recorded", "replayed");
    if (status == FOIL_OK)
        status = self.comparison ? reader_open(desc->trace, &self.trace) : core_out_of_memory();
    if (status == FOIL_OK)
        status = check_request(desc, self.trace);
    if (status == FOIL_OK)
        status = player_init(&self.player, device, self.trace, desc->source_root);
    if (status == FOIL_OK)
        status = replay_all(&self);
    if (status == FOIL_OK)
        status = describe_sides(&self);
    explainer_free(&self.explainer);
    player_free(&self.player);
    reader_close(self.trace);
    tolerance_rules_free(&self.rules);
    return comparison_finish(self.comparison, status, comparison);
}
