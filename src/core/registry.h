/* The back ends, by name. */
#ifndef FOIL_CORE_REGISTRY_H
#define FOIL_CORE_REGISTRY_H

#include "core/backend.h"

/* The usual spelling of a back end's name, whether or not this build has it. */
foil_status core_backend_name(const char *name, const char **known);

/* NULL asks for the preferred one, or else the platform's. */
foil_status core_backend_find(const char *name, const backend **found);

#endif
