/* Two checks have to see every write: a sample, which undoes those to buffers, and the search for
 * skipped barriers. They stand in front of the usual instructions, which so pay nothing for them.
 */
#include "emulator/interpreter/state.h"
#include "emulator/runtime/checks/bounds.h"
#include "emulator/runtime/checks/skipped_barrier.h"

static const bound_object *first_object(const interpreter *self, const instruction *now) {
    const uint64_t number =
        now->detail & BC_KNOWN_OBJECT
            ? now->b
            : interp_lane(self, now->b, sizeof(uint32_t), (uint32_t)__builtin_ctz(self->mask));
    return &self->host->objects[number < self->host->launch->object_count ? number : 0];
}

static void watch_write(interpreter *self, const instruction *now) {
    worker *host = self->host;
    const bound_object *object = first_object(self, now);
    if (host->watches_skips && !object->is_in_frame && emu_access_writes(&host->sites[now->extra]))
        emu_skips_note_write(host, (uint32_t)(now - self->code->instructions), self->mask);
    /* The runtime saves what it overwrites. Atomics always go there. */
    if (host->is_sampling && object->buffer && now->opcode != BC_ATOMIC)
        interp_access_by_lane(self, now);
    else
        self->unwatched[now->opcode - BC_STORE](self, now);
}

void interp_watch_writes(interpreter *self) {
    static const bytecode_opcode writes[] = {BC_STORE, BC_STORE_WORD, BC_ATOMIC};
    for (size_t i = 0; i < sizeof writes / sizeof *writes; i++) {
        self->unwatched[writes[i] - BC_STORE] = self->functions[writes[i]];
        self->functions[writes[i]] = watch_write;
    }
}
