/* Text as people save it. */
#ifndef FOIL_SUPPORT_ENCODING_H
#define FOIL_SUPPORT_ENCODING_H

#include <stddef.h>

/* Valid UTF-8 with no byte-order mark, NUL-terminated, for free(); NULL when memory runs out. It
 * takes UTF-8, and UTF-16 with or without a mark. A byte that is neither counts as Latin-1. Line
 * ends are kept. `length` may be NULL. */
char *encoding_to_utf8(const void *bytes, size_t size, size_t *length);

/* The length of the valid UTF-8 character at `text`, which has `size` bytes left, or 0. */
size_t encoding_character_length(const char *text, size_t size);

#endif
