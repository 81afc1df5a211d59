/* Library files: a foil_library_desc as JSON. backend.h declares the conversions. */
#ifndef FOIL_CORE_LIBRARY_FILE_H
#define FOIL_CORE_LIBRARY_FILE_H

#include "core/backend.h"

/* Whether the bytes start as a library file does, Foil's or Apple's, and so are no MSL. */
bool core_is_library_file(const char *bytes, size_t size);

/* Gives a descriptor for free(). `name` is what messages call the file. */
foil_status core_library_file_parse(const char *bytes, size_t size, const char *name,
                                    foil_library_desc **desc);

#endif
