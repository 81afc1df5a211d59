/* The headers that `#include <...>` finds before any of the user's. */
#ifndef FOIL_COMPILER_SYSTEM_HEADERS_H
#define FOIL_COMPILER_SYSTEM_HEADERS_H

#include <stdbool.h>

/* The text, or NULL. `is_metals` is set for a header of Metal's standard library. */
const char *system_headers_find(const char *name, bool *is_metals);

#endif
