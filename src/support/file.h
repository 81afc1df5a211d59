/* Whole files and directories. A function that fails leaves the cause in errno. */
#ifndef FOIL_SUPPORT_FILE_H
#define FOIL_SUPPORT_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The contents and a NUL, for free(), or NULL. Pipes work too. `size` may be NULL. */
char *file_read(const char *path, size_t *size);

/* The same, but gives up with EFBIG past `limit` bytes. */
char *file_read_at_most(const char *path, size_t limit, size_t *size);

/* Replaces a file only once the new one is whole, so no reader sees a part. It keeps the old
 * file's permissions, follows a symbolic link, and writes straight to a device or a pipe. */
bool file_write_atomic(const char *path, const void *data, size_t size);

/* The same for contents that `write` streams. */
bool file_replace(const char *path, bool (*write)(FILE *file, const void *context),
                  const void *context);

bool file_exists(const char *path);
bool file_is_directory(const char *path);

/* Makes a directory and its parents. One that exists is no error. */
bool file_make_directories(const char *path);

/* A new directory under TMPDIR whose name starts with `prefix`, for free(), or NULL. */
char *file_make_temporary_directory(const char *prefix);

/* Removes a file, or a directory and all it holds, following no links. A missing one is no error.
 */
bool file_remove_tree(const char *path);

#endif
