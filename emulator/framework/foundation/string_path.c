/* Strings as paths. Doubled and trailing slashes mean nothing, so each method tidies them first. */
#include "emulator/framework/foundation/foundation.h"

#include "support/path.h"

#include <stdlib.h>
#include <string.h>

/* Autoreleased. */
static const char *tidied(const char *path) {
    ns_string *tidy = string_of("", 0);
    for (const char *at = path; *at != '\0';) {
        const size_t slashes = strspn(at, "/");
        const size_t size = strcspn(at + slashes, "/");
        if (slashes > 0 && (size > 0 || at == path))
            string_append(tidy, "/", 1);
        string_append(tidy, at + slashes, size);
        at += slashes + size;
    }
    return string_utf8(tidy);
}

static ns_string *adopt(char *text) {
    ns_string *string = string_format("%s", (char *)must_have(text));
    free(text);
    return string;
}

static bool is_absolute(RECEIVER(const ns_string)) {
    return *string_utf8(self) == '/' || *string_utf8(self) == '~';
}

static ns_string *with_component(RECEIVER(const ns_string), const ns_string *component) {
    const ns_string *joined =
        string_format("%s%s%s", string_utf8(self), string_size(self) > 0 ? "/" : "",
                      component != NULL ? string_utf8(component) : "");
    return string_format("%s", tidied(string_utf8(joined)));
}

static const ns_string *from_components(CLASS_RECEIVER, const ns_array *components) {
    const ns_string *path = STRING("");
    for (size_t i = 0; i < components->count; i++) {
        const ns_string *component = components->items[i];
        ENSURE_KIND(component, ns_string_class);
        path = with_component(path, cmd, component);
    }
    return path;
}

/* A slash at either end is a component. */
static ns_array *components(RECEIVER(const ns_string)) {
    ns_array *parts = object_autorelease(array_new());
    const char *path = string_utf8(self);
    for (const char *at = path; *at != '\0';) {
        const size_t slashes = strspn(at, "/");
        const size_t size = strcspn(at + slashes, "/");
        if (slashes > 0 && (at == path || size == 0))
            array_adopt(parts, STRING("/"));
        if (size > 0)
            array_adopt(parts, object_retain(string_of(at + slashes, size)));
        at += slashes + size;
    }
    return parts;
}

static const char *last_of(const char *tidy) {
    const char *slash = strrchr(tidy, '/');
    return slash != NULL && slash[1] != '\0' ? slash + 1 : tidy;
}

/* The dot before the extension, or the path's end. A name's first character starts none. */
static const char *dot_of(const char *tidy) {
    const char *name = last_of(tidy);
    const char *dot = strrchr(name, '.');
    return dot != NULL && dot != name && dot[1] != '\0' ? dot : name + strlen(name);
}

static ns_string *last_component(RECEIVER(const ns_string)) {
    return string_format("%s", last_of(tidied(string_utf8(self))));
}

static ns_string *without_last_component(RECEIVER(const ns_string)) {
    const char *path = tidied(string_utf8(self));
    const char *slash = strrchr(path, '/');
    return string_of(path, slash == NULL ? 0 : slash == path ? 1 : (size_t)(slash - path));
}

static ns_string *extension(RECEIVER(const ns_string)) {
    const char *dot = dot_of(tidied(string_utf8(self)));
    return string_format("%s", dot + (*dot == '.'));
}

static ns_string *without_extension(RECEIVER(const ns_string)) {
    const char *path = tidied(string_utf8(self));
    return string_of(path, (size_t)(dot_of(path) - path));
}

static ns_string *with_extension(RECEIVER(const ns_string), const ns_string *suffix) {
    return string_format("%s%s%s", tidied(string_utf8(self)), string_size(suffix) > 0 ? "." : "",
                         string_utf8(suffix));
}

static const ns_string *expanded(RECEIVER(const ns_string)) {
    const char *path = tidied(string_utf8(self));
    if (path[0] == '~' && (path[1] == '\0' || path[1] == '/'))
        return with_component(NSHomeDirectory(), cmd, string_format("%s", path + 1));
    return string_format("%s", path);
}

/* Only in an absolute path does ".." cancel a component. */
static const ns_string *standardized(RECEIVER(const ns_string)) {
    const ns_string *path = expanded(self, cmd);
    if (*string_utf8(path) == '/')
        return adopt(path_normalize(string_utf8(path)));
    ns_array *parts = components(path, cmd);
    while (parts->count > 1 && array_find(parts, STRING(".")) < parts->count)
        array_exclude(parts, STRING("."));
    return from_components(ns_string_class.registered, cmd, parts);
}

static const ns_string *resolved(RECEIVER(const ns_string)) {
    const ns_string *path = expanded(self, cmd);
    char *real = *string_utf8(path) == '/' ? realpath(string_utf8(path), NULL) : NULL;
    return real != NULL ? adopt(real) : standardized(path, cmd);
}

#include "methods/foundation/string_path.inc"
