/* A pipeline's first launch is rehearsed: a few of its threadgroups are interpreted with `race` and
 * `uninitialized` watching threadgroup memory. What they write to buffers is kept aside.
 *
 * A rehearsal can stop anywhere, so its cost is bounded. It uses the bytecode that every pipeline
 * has, so nothing more is compiled. And it finds the same whichever executor runs the launch. */
#include "emulator/runtime/checks/sample.h"

#include "emulator/runtime/objects.h"

/* A few milliseconds, and more for a large kernel, which has taken longer to compile. */
enum { LEAST_FUEL = 1 << 20, FUEL_PER_INSTRUCTION = 1 << 10 };

/* What the overlay holds for an aligned word. */
typedef union {
    uint64_t packed;
    struct {
        uint8_t bytes[WORD], is_written[WORD];
    };
} overlaid_word;

static bool has_threadgroup_memory(const emu_program *program) {
    for (uint32_t i = 1; i < program->object_count; i++)
        if (program->objects[i].kind == OBJECT_THREADGROUP ||
            program->objects[i].kind == OBJECT_THREADGROUP_ARGUMENT)
            return true;
    return false;
}

bool emu_sample_plan(const emu_program *interpreted, const emu_dispatch *real,
                     emu_dispatch *sample) {
    unsigned checks = 0;
    if (real->checks & 1U << EMU_SAMPLED && has_threadgroup_memory(interpreted))
        checks = (1U << EMU_RACE | 1U << EMU_UNINITIALIZED) & ~real->checks;
    /* Under `race`, the launch itself looks for skipped barriers. */
    if (interpreted->barriers && !(real->checks & 1U << EMU_RACE))
        checks |= real->checks & 1U << EMU_BARRIER_DIVERGENCE;
    *sample = *real;
    sample->is_sample = true;
    sample->checks = checks;
    sample->seed = 0;
    sample->timeout = 0;
    sample->concurrent = sample->concurrent_with_next = false;
    sample->max_workers = 1;
    sample->note_interpreted = NULL;
    return checks != 0;
}

int64_t emu_sample_fuel(const emu_program *program) {
    return LEAST_FUEL + FUEL_PER_INSTRUCTION * (int64_t)emu_program_instruction_count(program);
}

static void mark_overlaid(emu_launch *launch, const bound_object *written) {
    for (size_t i = 1; i < launch->object_count; i++)
        if (launch->objects[i].buffer && emu_objects_overlap(&launch->objects[i], written))
            launch->objects[i].is_overlaid = true;
}

void emu_sample_write(emu_launch *launch, const bound_object *object, uint64_t offset,
                      const uint8_t *bytes, size_t size) {
    if (!object->was_sampled)
        mark_overlaid(launch, object);
    launch->objects[object - launch->objects].was_sampled = true;
    for (uintptr_t at = (uintptr_t)object->host + offset, end = at + size; at < end;) {
        uint64_t *slot = table_number_slot(NULL, &launch->overlay, at / WORD, 0);
        if (!slot) {
            emu_out_of_memory(launch);
            return;
        }
        overlaid_word word = {*slot};
        do {
            word.bytes[at % WORD] = *bytes++;
            word.is_written[at % WORD] = true;
            at++;
        } while (at < end && at % WORD);
        *slot = word.packed;
    }
}

void emu_sample_read(const emu_launch *launch, const bound_object *object, uint64_t offset,
                     uint8_t *bytes, size_t size) {
    for (uintptr_t at = (uintptr_t)object->host + offset, end = at + size; at < end;) {
        const overlaid_word word = {table_get_number(&launch->overlay, at / WORD, 0)};
        do {
            *bytes = word.is_written[at % WORD] ? word.bytes[at % WORD] : *bytes;
            bytes++;
            at++;
        } while (at < end && at % WORD);
    }
}
