/* Writes a dispatch's arguments as .npy files, named N-ARGUMENT-WHEN.npy. */
#ifndef FOIL_TRACE_EXPORT_H
#define FOIL_TRACE_EXPORT_H

#include "trace/format/records.h"

foil_status export_dispatch(const char *directory, size_t index, const trace_dispatch *recorded,
                            const trace_dispatch *replayed);

#endif
