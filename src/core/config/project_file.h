/* foil.json: finding, reading, searching and editing it. Keys are dotted paths in any letter case.
 */
#ifndef FOIL_CORE_PROJECT_FILE_H
#define FOIL_CORE_PROJECT_FILE_H

#include <foil/base.h>
#include <jansson.h>

typedef struct {
    char *path;   /* where it is, or where a new one would go */
    json_t *root; /* an object, which is empty if there is no file */
} project_file;

foil_status project_file_load(project_file *file);
/* The same for a file of that form under another name. */
foil_status project_file_load_from(project_file *file, const char *path);
void project_file_free(project_file *file);

/* Borrowed, or NULL. A JSON null counts as absent. */
json_t *project_file_get(const project_file *file, const char *key);

/* Loads the file afresh, sets each key, or removes one whose value is NULL, and replaces the file,
 * all under a lock that other processes respect. `file` then holds the result. A NULL `path` means
 * the project's own file. */
foil_status project_file_edit(project_file *file, const char *path, const foil_option *changes,
                              size_t count);

#endif
