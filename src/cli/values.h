/* The VALUE of `--arg NAME=VALUE`, and the same data going out again. Each function that gives a
 * bool has printed an error when that is false. */
#ifndef FOIL_CLI_VALUES_H
#define FOIL_CLI_VALUES_H

#include "cli/layout.h"

/* Reads a list, a pattern such as zeros:N, or @FILE, of at most `limit` bytes. `name` is for
 * messages, and seeds rand:N. */
bool values_parse(const char *name, const char *text, layout type, int64_t limit, elements *result);

/* Whether the text is a pattern's name alone, such as `zeros`. */
bool values_is_pattern(const char *text);

/* Reads bytes:N, for a threadgroup parameter. */
bool values_parse_length(const char *name, const char *text, int64_t *length);

/* Reads a .npy file, converting by value, or any other file as raw bytes. */
bool values_read_file(const char *name, const char *path, layout type, elements *result);
bool values_from_npy(const char *name, const char *path, npy_array *array, elements *result);

/* One line, NAME = v0 v1 ... */
void values_print(const char *name, const elements *values);

/* Writes a .npy file, or raw bytes if the name ends in .bin. */
bool values_save(const char *path, const elements *values);

/* Sizes the result, which must already have its type, for this many scalars. */
bool values_allocate(const char *name, int64_t scalar_count, elements *result);

#endif
