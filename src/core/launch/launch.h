/* What Metal refuses in a launch. Each function fills in part of a dispatch. */
#ifndef FOIL_CORE_LAUNCH_H
#define FOIL_CORE_LAUNCH_H

#include "core/objects/objects.h"

/* grid.c. Sets the grid and the group size. */
foil_status core_launch_grid(const foil_launch_desc *desc, backend_dispatch *dispatch);

/* arguments.c. Bytes and layouts still point into the caller's memory. */
foil_status core_launch_arguments(const foil_launch_desc *desc,
                                  backend_binding bindings[CORE_PLACE_COUNT], size_t *count);

/* Fails with a message about this launch. */
#define core_refuse_launch(desc, format, ...)                                                      \
    core_fail(FOIL_ERROR_INVALID, "cannot launch '%s': " format,                                   \
              (desc)->pipeline->base.desc.kernel, __VA_ARGS__)

#endif
