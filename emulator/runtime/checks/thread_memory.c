/* Metal refuses a pipeline that "exceeds available stack space", at a limit that it does not
 * publish. WebGPU's implementers report 8 or 16 KiB, by device (gpuweb issues 4545 and 5401). */
#include "emulator/runtime/bytecode.h"
#include "emulator/runtime/fault.h"

#include <inttypes.h>

enum { SMALLEST_STACK = 8 << 10 };

/* Each inlined call of a function has its own variables here, where a device would reuse them. */
static bool repeats_earlier(const emu_program *program, const program_object *object) {
    for (const program_object *other = program->objects + 1; other < object; other++)
        if (other->kind == OBJECT_THREAD && other->size == object->size &&
            strcmp(other->name, object->name) == 0)
            return true;
    return false;
}

/* The site that declares the object or else first accesses it, or 0. */
static uint32_t first_site_of(const bytecode *code, uint32_t number) {
    for (uint32_t at = code->entry; at < code->instruction_count; at++) {
        const bytecode_instruction *each = &code->instructions[at];
        if ((each->opcode == BC_DECLARE && each->a == number) ||
            (each->opcode == BC_STORE && each->detail & BC_KNOWN_OBJECT && each->b == number))
            return each->extra;
    }
    return 0;
}

void emu_check_thread_memory(const emu_program *interpreted, const emu_sink *sink) {
    if (interpreted->frame_bytes / EMU_LANES <= SMALLEST_STACK)
        return;
    uint64_t total = 0;
    uint32_t largest = 0;
    for (uint32_t i = 1; i < interpreted->object_count; i++) {
        const program_object *object = &interpreted->objects[i];
        if (object->kind != OBJECT_THREAD || repeats_earlier(interpreted, object))
            continue;
        total += object->size;
        largest = object->size > interpreted->objects[largest].size ? i : largest;
    }
    if (total <= SMALLEST_STACK)
        return;
    fault_record fault = {.program = interpreted,
                          .site = first_site_of(interpreted->code, largest),
                          .kind = EMU_API_MISUSE,
                          .is_warning = true,
                          .count = 1,
                          .note_program = interpreted};
    emu_fault_say(&fault,
                  "each thread needs %" PRIu64 " bytes of thread memory, and some devices are "
                  "reported to refuse a pipeline that needs more than %d",
                  total, SMALLEST_STACK);
    emu_fault_note(&fault, 0, "keep large arrays in constant or device memory");
    emu_fault_deliver(&fault, false, sink);
}
