/* NSURL and NSBundle, as far as programs use them to find a library file. */
#include "emulator/framework/foundation/foundation.h"

#include <ctype.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ns_url *init_with_path(RECEIVER(ns_url), const ns_string *path) {
    REQUIRE_KIND(path, ns_string_class);
    self->path = object_retain(path);
    return self;
}

static ns_url *url_with_path(CLASS_RECEIVER, const ns_string *path) {
    return object_autorelease(init_with_path(object_new(&ns_url_class), cmd, path));
}

/* Metal takes a URL with no scheme for a path, and programs rely on that. */
static ns_url *init_with_text(RECEIVER(ns_url), const ns_string *url) {
    static const char scheme[] = "file://";
    REQUIRE_KIND(url, ns_string_class);
    const char *text = string_utf8(url);
    text += strncmp(text, scheme, strlen(scheme)) == 0 ? strlen(scheme) : 0;
    char *path = allocate(strlen(text) + 1, 1);
    for (char *out = path; *text != '\0'; out++) {
        if (text[0] == '%' && isxdigit((unsigned char)text[1]) &&
            isxdigit((unsigned char)text[2])) {
            *out = (char)strtol((const char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 3;
        } else {
            *out = *text++;
        }
    }
    self->path = string_new(path);
    free(path);
    return self;
}

static ns_url *url_with_text(CLASS_RECEIVER, const ns_string *url) {
    return object_autorelease(init_with_text(object_new(&ns_url_class), cmd, url));
}

static const char *file_system_path(RECEIVER(ns_url)) {
    return self->path != NULL ? string_utf8(self->path) : NULL;
}

class_spec ns_url_class = {
    .name = "NSURL",
    .size = sizeof(ns_url),
    .class_methods =
        (const method_spec[]){
            METHOD("fileURLWithPath:", "@#:@", url_with_path),
            METHOD("URLWithString:", "@#:@", url_with_text),
            {0},
        },
    .methods =
        (const method_spec[]){
            METHOD("initFileURLWithPath:", "@@:@", init_with_path),
            METHOD("initWithString:", "@@:@", init_with_text),
            METHOD("fileSystemRepresentation", "*@:", file_system_path),
            {0},
        },
    .properties = (const property_spec[]){READONLY("path", ns_url, path), {0}},
};

static ns_bundle *main_bundle;

static void find_main_bundle(void) {
    char program[PATH_MAX] = "";
    char *slash =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    if (slash != NULL)
        *slash = '\0';
    main_bundle = object_new(&ns_bundle_class);
    main_bundle->path = string_new(slash != NULL ? program : ".");
    object_make_immortal(main_bundle->path);
    object_make_immortal(main_bundle);
}

ns_bundle *bundle_main(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_main_bundle);
    return main_bundle;
}

static ns_bundle *get_main_bundle(CLASS_RECEIVER) {
    return bundle_main();
}

static ns_bundle *bundle_with_path(CLASS_RECEIVER, const ns_string *path) {
    REQUIRE_KIND(path, ns_string_class);
    if (access(string_utf8(path), X_OK) != 0)
        return NULL;
    ns_bundle *bundle = object_new(&ns_bundle_class);
    bundle->path = object_retain(path);
    return object_autorelease(bundle);
}

static ns_bundle *bundle_with_url(CLASS_RECEIVER, const ns_url *url) {
    REQUIRE_KIND(url, ns_url_class);
    return bundle_with_path(self, cmd, url->path);
}

static ns_string *bundle_path(RECEIVER(ns_bundle)) {
    return object_lend(self->path);
}

static ns_url *bundle_url(RECEIVER(ns_bundle)) {
    return url_with_path(ns_url_class.registered, cmd, self->path);
}

class_spec ns_bundle_class = {
    .name = "NSBundle",
    .size = sizeof(ns_bundle),
    .class_methods =
        (const method_spec[]){
            METHOD("mainBundle", "@#:", get_main_bundle),
            METHOD("bundleWithPath:", "@#:@", bundle_with_path),
            METHOD("bundleWithURL:", "@#:@", bundle_with_url),
            {0},
        },
    .methods =
        (const method_spec[]){
            METHOD("resourcePath", "@@:", bundle_path),
            METHOD("bundleURL", "@@:", bundle_url),
            METHOD("resourceURL", "@@:", bundle_url),
            {0},
        },
    .properties = (const property_spec[]){READONLY("bundlePath", ns_bundle, path), {0}},
};
