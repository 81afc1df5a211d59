/* Metal's run-time compiler reads no local files, so a library is first made into one text. */
#ifndef FOIL_METAL_INCLUDES_H
#define FOIL_METAL_INCLUDES_H

#include <foil/library.h>
#include <jansson.h>

/* Gives UTF-8 source, for free(), that means the same and has the same file names and line numbers.
 * Appends the path of each user file in it to the array `included`. */
foil_status metal_inline_includes(const foil_library_desc *desc, json_t *included, char **source);

#endif
