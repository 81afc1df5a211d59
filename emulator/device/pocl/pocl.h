/* All that the emulator asks of PoCL: to turn generated OpenCL C into machine code.
 *
 * PoCL is loaded only in a helper process, foil-builder, which hands over the shared object that
 * PoCL made. This process loads that, and calls it on threads of its own. So PoCL never touches the
 * program's signal handlers or environment, and cached code runs without it. */
#ifndef FOIL_DEVICE_POCL_H
#define FOIL_DEVICE_POCL_H

#include "emulator/runtime/launch.h"
#include "support/hash.h"

#include <foil/base.h>

/* driver.c */

typedef struct {
    char library[128]; /* that the OpenCL loader's files name; empty if they name no PoCL */
    hash128 identity;  /* of that PoCL, its settings and the CPU */
} pocl_driver;

/* Starts nothing, and so cannot be sure. */
pocl_driver pocl_find_driver(void);

/* Asks PoCL itself for its version, for free(). FOIL_ERROR_UNAVAILABLE means that there is none. */
foil_status pocl_ask_version(char **version);

/* Lets PoCL load while the source for a build is being made. */
void pocl_start_early(void);

/* code.c */

typedef struct pocl_code pocl_code;

/* What decides the machine code. It is filed under this alone, so it outlives Foil's compiler. */
typedef struct {
    const pocl_driver *driver;
    hash128 source_key;
    bool keep_denormals;
} pocl_recipe;

hash128 pocl_source_key(const char *source);

/* NULL unless the cache has it. */
pocl_code *pocl_code_find(const pocl_recipe *recipe);

/* Builds, caches and loads. It gives up once `cancelled`, which may be NULL, is set. */
foil_status pocl_code_build(const pocl_recipe *recipe, const char *source,
                            const atomic_bool *cancelled, pocl_code **code);

/* Whether the build was spared PoCL's library: see builder/shortcuts.h. */
bool pocl_code_took_shortcuts(const pocl_code *code);

/* Makes the calling thread a worker of the launch. */
void pocl_code_run(const pocl_code *code, emu_launch *launch);

/* Unmaps it. Accepts NULL. */
void pocl_code_release(pocl_code *code);

#endif
