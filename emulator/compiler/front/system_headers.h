/* What `#include <...>` finds without being told where: Metal's headers and Foil's own. */
#ifndef FOIL_FRONT_SYSTEM_HEADERS_H
#define FOIL_FRONT_SYSTEM_HEADERS_H

#include "emulator/compiler/front/sources.h"

bool system_headers_have(const char *name);
void system_headers_give(sources *all);

#endif
