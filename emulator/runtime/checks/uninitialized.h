/* The `uninitialized` and `inactive-lane` checks: the host's half of abi.md's shadows. */
#ifndef FOIL_RUNTIME_UNINITIALIZED_H
#define FOIL_RUNTIME_UNINITIALIZED_H

#include "emulator/runtime/worker.h"

/* False when memory runs out. */
bool emu_shadow_prepare(worker *self, size_t scratch_bytes);

void emu_shadow_begin_group(worker *self);
void emu_shadow_declare(worker *self, const bound_object *object, uint32_t site);

/* Each moves the shadow of an access that is in bounds, to or from `data_shadow`. */
void emu_shadow_load(worker *self, const program_site *site, const bound_object *object,
                     uint64_t offset);
void emu_shadow_store(worker *self, const program_site *site, const bound_object *object,
                      uint64_t offset);
void emu_shadow_atomic(worker *self, const program_site *site, const bound_object *object,
                       uint64_t offset);

/* Call while `lanes` still holds the operands. */
void emu_shadow_collective(const worker *self, const program_site *site, emu_lanes *lanes,
                           uint32_t mask);

void emu_shadow_report_use(worker *self, const program_site *site, uint32_t origin);

#endif
