/* Leaves out the declarations that need what Foil does not emulate, so that the rest compile. */
#ifndef FOIL_FRONT_UNSUPPORTED_H
#define FOIL_FRONT_UNSUPPORTED_H

#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/rewrite.h"

typedef struct {
    const declaration *item;
    const token *cause;
    const char *feature; /* a plural, such as "textures" */
} omission;

typedef struct {
    rewritten *source;
    omission *items;
    size_t count;
} omission_list;

/* Those that their qualifiers and attributes give away, such as vertex functions. */
omission_list unsupported_omit_marked(rewritten *source);

/* Those that have an error at the name of such a feature, or of something already left out. A name
 * alone proves nothing: `tensor` may be the user's own. Returns whether there were any. */
bool unsupported_omit_failed(omission_list *omitted, diagnostic_list messages);

/* Adds each entry point that was left out to reflect.h's list of kernels. */
void unsupported_describe(const omission_list *omitted, json_t *kernels);

#endif
