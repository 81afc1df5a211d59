/* Each worker counts on its own, so that counting needs no atomics. */
#include "emulator/runtime/counts.h"

#include "support/json.h"

#include <stdlib.h>

bool emu_counts_begin(worker *self) {
    if (self->counts)
        return true;
    const emu_program *program = self->program;
    const size_t count = (uint32_t)json_integer_at(program->coverage, "counters");
    self->counts = calloc(1, sizeof *self->counts + (count * sizeof *self->counts->counters) +
                                 (program->object_count * sizeof(emu_traffic)));
    if (!self->counts)
        return false;
    self->counts->counter_count = count;
    self->counts->traffic = (emu_traffic *)(self->counts->counters + count);
    return true;
}

static void add(worker_counts *total, const worker_counts *part, size_t object_count) {
    for (size_t i = 0; i < total->counter_count; i++)
        total->counters[i] += part->counters[i];
    for (size_t i = 0; i < object_count; i++) {
        total->traffic[i].bytes_read += part->traffic[i].bytes_read;
        total->traffic[i].bytes_written += part->traffic[i].bytes_written;
        total->traffic[i].atomics += part->traffic[i].atomics;
    }
}

void emu_counts_deliver(emu_launch *launch, const emu_sink *sink) {
    const emu_program *program = launch->program;
    worker_counts *total = NULL;
    for (uint32_t i = 0; i < launch->started_workers; i++) {
        worker_counts *part = launch->workers[i]->counts;
        launch->workers[i]->counts = NULL;
        if (total && part) {
            add(total, part, program->object_count);
            free(part);
        } else if (part) {
            total = part;
        }
    }
    if (total)
        sink->counts(sink->context,
                     &(emu_counts){program->coverage,
                                   json_object_get(program->description, "objects"),
                                   total->counters, total->counter_count, total->traffic});
    free(total);
}
