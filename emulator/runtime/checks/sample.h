/* The `sampled` check. emu_sample_plan is in launch.h. */
#ifndef FOIL_RUNTIME_SAMPLE_H
#define FOIL_RUNTIME_SAMPLE_H

#include "emulator/runtime/worker.h"

enum { SAMPLED_GROUPS = 4 };

/* All the fuel that a sample gets. */
int64_t emu_sample_fuel(const emu_program *program);

/* A sample's writes to buffers go to an overlay. The second lays that over bytes that were read. */
void emu_sample_write(emu_launch *launch, const bound_object *object, uint64_t offset,
                      const uint8_t *bytes, size_t size);
void emu_sample_read(const emu_launch *launch, const bound_object *object, uint64_t offset,
                     uint8_t *bytes, size_t size);

#endif
