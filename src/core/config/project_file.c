#include "core/config/project_file.h"

#include "core/error.h"
#include "support/encoding.h"
#include "support/file.h"
#include "support/path.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define FILE_NAME "foil.json"

enum { MAX_FILE_SIZE = 16 << 20, ROUND_TRIP_DIGITS = 17, SHORT_DIGITS = 15 };

/* NULL when memory runs out. */
static char *find_path(void) {
    char *directory = getcwd(NULL, 0);
    if (!directory)
        return errno == ENOMEM ? NULL : strdup(FILE_NAME);
    char *nearest = path_join(directory, FILE_NAME);
    char *path = nearest ? strdup(nearest) : NULL;
    for (char *slash; path && !file_exists(path) && (slash = strrchr(directory, '/'));) {
        *slash = '\0';
        free(path);
        path = text_format("%s/" FILE_NAME, directory);
    }
    free(directory);
    if (path && !file_exists(path)) {
        free(path);
        return nearest;
    }
    free(nearest);
    return path;
}

static foil_status parse(project_file *file, const char *text, size_t length) {
    json_error_t error;
    errno = 0;
    const bool is_blank = strspn(text, " \t\r\n") == length;
    file->root = is_blank ? json_object() : json_loadb(text, length, JSON_DECODE_ANY, &error);
    if (!file->root && (is_blank || errno == ENOMEM))
        return core_out_of_memory();
    if (!file->root)
        return core_fail(FOIL_ERROR_FORMAT, "%s:%d:%d: %s", file->path, error.line,
                         error.column > 0 ? error.column : 1, error.text);
    if (!json_is_object(file->root))
        return core_fail(FOIL_ERROR_FORMAT, "%s:1:1: the file must hold one JSON object",
                         file->path);
    return FOIL_OK;
}

static foil_status read_contents(project_file *file) {
    size_t size = 0;
    char *bytes = file_read_at_most(file->path, MAX_FILE_SIZE, &size);
    if (!bytes && errno == ENOENT)
        return parse(file, "", 0);
    if (!bytes)
        return core_fail_on_file("read", file->path);
    const size_t saved_size = size;
    char *text = encoding_decode(bytes, saved_size, &size);
    if (!text && errno == EILSEQ) /* version 0.1 read such a file, so it must still open */
        text = encoding_convert("UTF-8", "ISO-8859-1", bytes, saved_size, &size);
    const foil_status status =
        text ? parse(file, text, size) : core_fail_on_file("decode", file->path);
    free(text);
    free(bytes);
    return status;
}

/* Takes over `path`. */
static foil_status load(project_file *file, char *path) {
    *file = (project_file){0};
    file->path = path;
    const foil_status status = file->path ? read_contents(file) : core_out_of_memory();
    if (status != FOIL_OK)
        project_file_free(file);
    return status;
}

foil_status project_file_load(project_file *file) {
    return load(file, find_path());
}

foil_status project_file_load_from(project_file *file, const char *path) {
    return load(file, strdup(path));
}

void project_file_free(project_file *file) {
    free(file->path);
    json_decref(file->root);
    *file = (project_file){0};
}

/* The object's own spelling of the key's first part, or NULL. */
static const char *find_name(json_t *object, const char *key) {
    const size_t length = strcspn(key, ".");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        size_t same = 0;
        while (same < length && text_lower(name[same]) == text_lower(key[same]))
            same++;
        if (same == length && !name[same])
            return name;
    }
    return NULL;
}

json_t *project_file_get(const project_file *file, const char *key) {
    for (json_t *node = file->root;; key++) {
        const char *name = find_name(node, key);
        node = name ? json_object_get(node, name) : NULL;
        key = strchr(key, '.');
        if (!key || !node)
            return json_is_null(node) ? NULL : node;
    }
}

/* A map that this leaves empty goes too. */
static void remove_key(json_t *object, const char *key) {
    const char *name = find_name(object, key);
    const char *rest = strchr(key, '.');
    json_t *child = name ? json_object_get(object, name) : NULL;
    const bool had_members = json_object_size(child) > 0;
    if (rest && had_members)
        remove_key(child, rest + 1);
    if (child && (!rest || (had_members && json_object_size(child) == 0)))
        json_object_del(object, name);
}

static foil_status value_from_text(const char *text, json_t **value) {
    errno = 0;
    *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (errno != ENOMEM && (!*value || json_is_string(*value) || json_is_null(*value))) {
        json_decref(*value);
        *value = json_string(text);
    }
    if (*value)
        return FOIL_OK;
    return errno == ENOMEM ? core_out_of_memory()
                           : core_fail(FOIL_ERROR_INVALID, "a preference's value must be UTF-8");
}

static foil_status set_key(json_t *object, const char *key, const char *text) {
    const char *rest = strchr(key, '.');
    const char *existing = find_name(object, key);
    json_t *child = existing ? json_object_get(object, existing) : NULL;
    if (rest && json_is_object(child))
        return set_key(child, rest + 1, text);
    if (rest && child && !json_is_null(child))
        return core_fail(FOIL_ERROR_INVALID, "'%s' in " FILE_NAME " is no map, so it has no '%s'",
                         existing, rest + 1);
    char *name = existing ? strdup(existing) : strndup(key, strcspn(key, "."));
    if (!name)
        return core_out_of_memory();
    if (!existing)
        text_to_lower(name);
    child = rest ? json_object() : NULL;
    foil_status status = rest ? FOIL_OK : value_from_text(text, &child);
    if (status == FOIL_OK && json_object_set_new(object, name, child) != 0)
        status = core_out_of_memory();
    free(name);
    return status == FOIL_OK && rest ? set_key(child, rest + 1, text) : status;
}

/* Jansson writes 0.1 as 0.10000000000000001 unless it is told that fewer digits will do. */
static char *print(const json_t *root) {
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(SHORT_DIGITS));
    json_t *again = text ? json_loads(text, 0, NULL) : NULL;
    const bool is_exact = json_equal(root, again);
    json_decref(again);
    if (is_exact)
        return text;
    free(text);
    return json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(ROUND_TRIP_DIGITS));
}

static foil_status save(const project_file *file) {
    errno = 0;
    char *json = print(file->root);
    char *text = json && errno != ENOMEM ? text_format("%s\n", json) : NULL;
    foil_status status = text ? FOIL_OK : core_out_of_memory();
    if (text && !file_write_atomic(file->path, text, strlen(text)))
        status = core_fail_on_file("write", file->path);
    free(text);
    free(json);
    return status;
}

static foil_status apply(project_file *file, const foil_option *changes, size_t count) {
    TRY(read_contents(file));
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        changed |= changes[i].value || project_file_get(file, changes[i].name);
        if (changes[i].value)
            TRY(set_key(file->root, changes[i].name, changes[i].value));
        else
            remove_key(file->root, changes[i].name);
    }
    return changed ? save(file) : FOIL_OK;
}

foil_status project_file_edit(project_file *file, const char *path, const foil_option *changes,
                              size_t count) {
    *file = (project_file){.path = path ? strdup(path) : find_path()};
    char *directory = file->path ? path_directory(file->path) : NULL;
    /* The file is replaced, so it cannot hold a lock itself. */
    const int lock = directory ? open(directory, O_RDONLY | O_CLOEXEC) : -1;
    if (lock >= 0)
        flock(lock, LOCK_EX);
    const foil_status status = directory ? apply(file, changes, count) : core_out_of_memory();
    if (lock >= 0)
        close(lock);
    free(directory);
    if (status != FOIL_OK)
        project_file_free(file);
    return status;
}
