/* NSURL. It keeps its text, and the path that the text spells once its escapes are undone. */
#include "emulator/framework/foundation/foundation.h"

#include "support/file.h"
#include "support/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static size_t scheme_size(const char *text) {
    const size_t size = strspn(text, ALPHANUMERIC "+-.");
    return text[size] == ':' ? size : 0;
}

static const char *text_of(const ns_url *url) {
    return url->text != NULL ? string_utf8(url->text) : "";
}

static bool is_file(RECEIVER(const ns_url)) {
    return strncasecmp(text_of(self), "file:", strlen("file:")) == 0;
}

/* Metal takes a URL with no scheme for a path, and programs rely on that. */
const char *place_path(const void *place) {
    if (!object_is(place, &ns_url_class))
        return place != NULL ? string_utf8(place) : "";
    const ns_url *url = place;
    const bool is_local = is_file(url, NULL) || scheme_size(text_of(url)) == 0;
    return is_local && url->path != NULL ? string_utf8(url->path) : "";
}

/* `origin` is the scheme and host. A folder's text ends with a slash, and its path does not. */
static ns_url *init_from_parts(ns_url *url, const char *origin, size_t origin_size,
                               const char *path, bool is_folder) {
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    text_buffer text = {0};
    text_append(&text, origin, origin_size);
    for (size_t i = 0; i < size; i++)
        text_printf(&text, strchr(ALPHANUMERIC "-._~!$&'()*+,=:@/", path[i]) ? "%c" : "%%%02X",
                    (unsigned char)path[i]);
    if (is_folder && size > 0 && path[size - 1] != '/')
        text_putc(&text, '/');
    url->text = string_new(text_string(&text));
    url->path = string_new_format("%.*s", (int)size, path);
    text_free(&text);
    return url;
}

static ns_url *init_as(RECEIVER(ns_url), const ns_string *path, bool is_folder) {
    if (string_size(path) == 0)
        return abandon(self);
    const char *given = string_utf8(path);
    char *folder = *given != '/' ? path_absolute(".") : NULL;
    char *absolute = must_have(path_join(folder != NULL ? folder : "", given));
    (void)init_from_parts(self, "file://", strlen("file://"), absolute, is_folder);
    free(absolute);
    free(folder);
    return self;
}

static bool names_folder(const char *path) {
    return text_ends_with(path, "/") || file_is_directory(path);
}

static ns_url *init_with_path(RECEIVER(ns_url), const ns_string *path) {
    return init_as(self, cmd, path, names_folder(string_utf8(path)));
}

ns_url *url_of_path(const ns_string *path) {
    return path != NULL ? object_autorelease(init_with_path(object_new(&ns_url_class), NULL, path))
                        : NULL;
}

static ns_url *init_relative(RECEIVER(ns_url), const ns_string *path, const ns_url *base) {
    if (base == NULL || *string_utf8(path) == '/')
        return init_with_path(self, cmd, path);
    const char *up = text_ends_with(text_of(base), "/") ? "" : "/..";
    char *folder =
        must_have(path_normalize(string_utf8(string_format("%s%s", place_path(base), up))));
    path = string_format("%s/%s", folder, string_utf8(path));
    free(folder);
    return init_with_path(self, cmd, path);
}

static size_t origin_size(const char *text) {
    size_t size = scheme_size(text);
    size += size > 0;
    return text_starts_with(text + size, "//") ? size + 2 + strcspn(text + size + 2, "/?#") : size;
}

static ns_url *init_with_text(RECEIVER(ns_url), const ns_string *url) {
    const char *at = string_utf8(url) + origin_size(string_utf8(url));
    text_buffer path = {0};
    for (const char *end = at + strcspn(at, "?#"); at < end; at++) {
        const bool is_escape =
            at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        text_putc(&path,
                  is_escape ? (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    if (path.length > 1 && path.data[path.length - 1] == '/')
        text_truncate(&path, path.length - 1);
    self->text = object_clone(url);
    self->path = string_new(text_string(&path));
    text_free(&path);
    return self;
}

static ns_string *scheme(RECEIVER(const ns_url)) {
    const size_t size = scheme_size(text_of(self));
    return size > 0 ? string_of(text_of(self), size) : NULL;
}

static const char *file_system_path(RECEIVER(const ns_url)) {
    return self->path != NULL ? string_utf8(self->path) : NULL;
}

static bool is_equal(RECEIVER(const ns_url), const ns_url *other) {
    return object_is(other, &ns_url_class) && object_equals(self->text, other->text);
}

static uint64_t hash(RECEIVER(const ns_url)) {
    return object_hash(self->text);
}

/* For the methods that a string has by the same name. */
static void *ask_path(RECEIVER(const ns_url)) {
    return message_send(self->path, cmd, NULL);
}

static ns_url *with_path(const ns_url *url, const ns_string *path, bool is_folder) {
    if (path == NULL)
        return NULL;
    return object_autorelease(init_from_parts(object_new(&ns_url_class), text_of(url),
                                              origin_size(text_of(url)), string_utf8(path),
                                              is_folder));
}

/* The URL whose path is what a method of strings makes of this one's. */
static ns_url *derive(RECEIVER(const ns_url), const ns_string *argument, const char *method) {
    const ns_string *path = message_send(self->path, sel_registerName(method), argument);
    return with_path(self, path,
                     cmd == SELECTOR("URLByDeletingLastPathComponent") ||
                         (path != NULL && is_file(self, cmd) && names_folder(string_utf8(path))));
}

static ns_url *with_component(RECEIVER(const ns_url), const ns_string *component, bool is_folder) {
    return with_path(
        self, message_send(self->path, SELECTOR("stringByAppendingPathComponent:"), component),
        is_folder);
}

static bool is_reachable(RECEIVER(const ns_url), ns_error **error) {
    return file_exists(place_path(self)) || file_failure(self, READING, error);
}

class_spec ns_url_class = {.name = "NSURL", .size = sizeof(ns_url)};

#include "methods/foundation/url.inc"
