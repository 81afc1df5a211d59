/* A coverage plan: the user's functions, lines and branches, and the probes that count each.
 * runtime/abi.md gives its JSON. */
#ifndef FOIL_INSPECT_PLAN_H
#define FOIL_INSPECT_PLAN_H

#include "emulator/compiler/inspect/lines.h"

#include <jansson.h>

typedef struct {
    arena *memory;
    const char *stdlib_directory;
    json_t *json; /* the caller's: an empty object at first */
    table files, probes, arms;
    uint64_t counter_count;
} coverage_plan;

/* Lists a function whose body is loaded, unless it is listed or not the user's. */
void plan_add_function(coverage_plan *plan, LLVMValueRef function, const char *name,
                       bool is_kernel);

/* Lists a kernel that has no code yet, as declared where `sibling` is. */
void plan_add_name(coverage_plan *plan, LLVMValueRef sibling, const char *name);

/* The first counter for a block or a terminator of such a function, or -1 if it has no probe. */
int64_t plan_probe(const coverage_plan *plan, const void *item);

/* Which arm of its probe an edge is. Edges to one block are one arm. */
uint64_t plan_arm(const coverage_plan *plan, LLVMValueRef terminator, unsigned edge);

#endif
