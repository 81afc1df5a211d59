/* Library files: a foil_library_desc as JSON. backend.h declares the conversions. */
#ifndef FOIL_CORE_LIBRARY_FILE_H
#define FOIL_CORE_LIBRARY_FILE_H

#include "core/backend.h"

/* Whether the bytes start as Foil's library files do, and so are no MSL. */
bool core_is_library_file(const char *bytes, size_t size);

/* Gives the file for json_decref, and its descriptor for free(). `name` is what messages call it.
 */
foil_status core_library_file_parse(const char *bytes, size_t size, const char *name, json_t **file,
                                    foil_library_desc **desc);

/* The object that holds one source, counted from 0. */
json_t *core_library_file_part(json_t *file, int64_t index);

/* What linking needs to know of that source, or NULL if it has to be compiled to find out. */
json_t *core_library_file_interface(json_t *file, int64_t index);

#endif
