/* Bytes as pairs of hexadecimal digits, and back. */
#ifndef FOIL_SUPPORT_HEX_H
#define FOIL_SUPPORT_HEX_H

#include <stdbool.h>
#include <stddef.h>

/* Writes 2 * `size` digits in lower case, and a NUL. */
void hex_encode(char *digits, const void *bytes, size_t size);

/* Writes `count` / 2 bytes. False unless there are `count` digits, in either case, and in pairs. */
bool hex_decode(void *bytes, const char *digits, size_t count);

#endif
