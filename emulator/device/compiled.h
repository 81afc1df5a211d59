/* A variant of a pipeline as machine code, from the first launch that could use it.
 *
 * It starts cold, unless the cache has its code. Launches that are interpreted meanwhile add their
 * time to its heat, which the cache carries from run to run. Once that has cost as much as a build
 * is likely to, the build starts in the background. So a kernel never costs much more than twice
 * what the better choice would have. */
#ifndef FOIL_DEVICE_COMPILED_H
#define FOIL_DEVICE_COMPILED_H

#include "emulator/device/emulator.h"

typedef struct compiled_variant compiled_variant;

typedef struct {
    emu_program *program;
    pocl_code *code;
} machine_code;

/* Looks in the cache, and builds nothing. `interpreted` is the same kernel's bytecode. */
foil_status compiled_create(emulator_device *device, backend_pipeline *pipeline,
                            const backend_settings *settings, emu_variant id, json_t *textures,
                            const emu_program *interpreted, compiled_variant **created);

/* The pipeline may go once this returns. A build that PoCL has begun goes on, for the cache. */
void compiled_release(compiled_variant *self);

/* NULL while there is none. It lives as long as the variant. */
const machine_code *compiled_code(const compiled_variant *self);

/* Whether that is why the last build failed. Foil's own compiler may fail with the same status. */
bool compiled_found_no_pocl(const compiled_variant *self);

/* Whether heat would make a difference. Any thread may add some, as the CPU time that it has spent
 * interpreting. */
bool compiled_takes_heat(const compiled_variant *self);
void compiled_add_heat(compiled_variant *self, uint64_t nanoseconds);

/* Builds now. There is still no code afterwards if only the interpreter can run the kernel. */
foil_status compiled_build(compiled_variant *self, const atomic_bool *cancelled);

/* The same if earlier runs have had the heat for it, and ended too soon. A failure is only said. */
void compiled_build_if_overdue(compiled_variant *self, const atomic_bool *cancelled);

#endif
