/* File names. Each `char *` result is for free(), and NULL when memory runs out. */
#ifndef FOIL_SUPPORT_PATH_H
#define FOIL_SUPPORT_PATH_H

#include <stdbool.h>

/* `name` within `directory`, or `name` alone if it is absolute or `directory` is empty. */
char *path_join(const char *directory, const char *name);

/* Everything before the last component: "." when there is none. */
char *path_directory(const char *path);

/* The last component, as a pointer into `path`. */
const char *path_name(const char *path);

/* Drops ".", ".." and doubled slashes where it can, without looking at the disk. */
char *path_normalize(const char *path);

/* The same from the root. The file need not exist. */
char *path_absolute(const char *path);

/* The real path of the shared library or program that holds a static object, or NULL. */
char *path_of_code(const void *address);

/* In any case. The extension includes its dot. */
bool path_has_extension(const char *path, const char *extension);

#endif
