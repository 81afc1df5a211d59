/* Recording: a back end that stands in front of another, and writes down what passes through. */
#ifndef FOIL_TRACE_RECORDER_H
#define FOIL_TRACE_RECORDER_H

#include "core/backend.h"

/* Starts recording an open device that has no objects yet, by pointing `device->ops` at a table
 * that forwards to the old one. */
foil_status trace_recorder_attach(backend_device *device, const char *directory);

#endif
