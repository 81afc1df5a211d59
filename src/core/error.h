/* The per-thread message behind foil_last_error. */
#ifndef FOIL_CORE_ERROR_H
#define FOIL_CORE_ERROR_H

#include <foil/base.h>

/* The arguments may include foil_last_error() itself, to add context to it. */
void core_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and gives `status`. A macro, so that static analysis sees the value. */
#define core_fail(status, ...) (core_set_error(__VA_ARGS__), (foil_status)(status))
#define core_out_of_memory() core_fail(FOIL_ERROR_MEMORY, "out of host memory")

#endif
