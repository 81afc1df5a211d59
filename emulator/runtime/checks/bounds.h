/* The `out-of-bounds` and `misaligned` checks. */
#ifndef FOIL_RUNTIME_BOUNDS_H
#define FOIL_RUNTIME_BOUNDS_H

#include "emulator/runtime/worker.h"

static inline uint32_t emu_access_size(const program_site *site) {
    return site->count * site->width;
}

static inline bool emu_access_writes(const program_site *site) {
    return site->kind == SITE_STORE ||
           (site->kind == SITE_ATOMIC && site->operation != OPERATOR_LOAD);
}

/* Such as "read" or "atomic write". */
const char *emu_access_verb(const program_site *site);

bool emu_bounds_judge(worker *self, const program_site *site, const bound_object *object,
                      uint64_t pointer, uint64_t *offset);

/* Metal has no atomics narrower than a word, and Apple allocates whole words, so kernels update a
 * buffer's last half or byte through the word that holds it. For such an atomic this warns, and
 * gives the number of its bytes that lie in the buffer. For any other it gives 0. */
uint32_t emu_bounds_last_word(worker *self, const program_site *site, const bound_object *object,
                              uint64_t pointer);

/* Reports what is wrong with the running thread's access. Returns whether it should go ahead, at
 * `offset`, which is where the hardware would put it. */
static inline bool emu_bounds_check(worker *self, const program_site *site,
                                    const bound_object *object, uint64_t pointer,
                                    uint64_t *offset) {
    *offset = pointer - object->first;
    if (*offset < object->length && emu_access_size(site) <= object->length - *offset &&
        (pointer & (site->alignment - 1)) == 0 &&
        !(object->declaration->read_only && emu_access_writes(site)))
        return true;
    return emu_bounds_judge(self, site, object, pointer, offset);
}

#endif
