/* The standard library, precompiled once for each set of options and kept in the cache. */
#ifndef FOIL_FRONT_STANDARD_LIBRARY_H
#define FOIL_FRONT_STANDARD_LIBRARY_H

#include "emulator/compiler/front/sources.h"

typedef struct {
    const char *header; /* the precompiled header's name in the private directory */
    bytes macros;
} standard_library;

standard_library standard_library_get(const sources *all);

#endif
