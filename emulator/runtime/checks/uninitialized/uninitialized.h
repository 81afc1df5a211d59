/* The `uninitialized` check, in the manner of MemorySanitizer. Every value and every byte of
 * threadgroup and thread memory has a shadow, whose set bits are undefined, and an origin: the site
 * of the variable, load or shuffle that those came from. Buffers only record which bytes were ever
 * written. Undefined bits may be copied and computed with. They are reported when they decide a
 * branch or an address, or reach a buffer. `inactive-lane` shares all this. */
#ifndef FOIL_CHECKS_UNINITIALIZED_H
#define FOIL_CHECKS_UNINITIALIZED_H

#include "emulator/runtime/worker.h"

typedef struct {
    uint64_t bits;
    uint32_t origin;
} lane_shadow;

/* values.c: the shadow of one lane's result. `x` and `y` are its first two operands. */
lane_shadow emu_shadow_of_arithmetic(op_instance what, uint64_t x, uint64_t y,
                                     const lane_shadow operands[3]);

/* memory.c. False when memory runs out. */
bool emu_shadow_prepare(worker *self, size_t scratch_bytes);

void emu_shadow_begin_group(worker *self);
/* `position` is that of the variable's first row in the scratch. */
void emu_shadow_declare(worker *self, uint64_t position, uint64_t rows, uint32_t site,
                        uint32_t lanes);

/* Each moves the shadow of the running thread's access, which is in bounds, to or from the worker's
 * `data_shadow` and `data_origins`. */
void emu_shadow_load(worker *self, const program_site *site, const bound_object *object,
                     uint64_t offset);
void emu_shadow_store(worker *self, const program_site *site, const bound_object *object,
                      uint64_t offset);
void emu_shadow_atomic(worker *self, const program_site *site, const bound_object *object,
                       uint64_t offset);

/* `site` is a branch's, or that of an access whose address is undefined. */
void emu_shadow_report_use(worker *self, const program_site *site, uint32_t origin);

#endif
