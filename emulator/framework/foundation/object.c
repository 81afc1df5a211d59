/* Objects as text: descriptions, NSLog, and the names of classes and selectors. */
#include "emulator/framework/foundation/foundation.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FOIL_STRING EXPORT_STRING
#include <Foundation/NSConstants.def>

void *shared_instance(_Atomic(void *) *slot, const class_spec *spec) {
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&lock);
    if (*slot == NULL) {
        void *object = object_new(spec);
        object_make_immortal(object);
        *slot = object;
    }
    pthread_mutex_unlock(&lock);
    return *slot;
}

const ns_string *object_description(const void *object) {
    const ns_string *description = message_send(object, SELECTOR("description"), NULL);
    return description != NULL ? description : STRING("(null)");
}

static ns_string *describe(RECEIVER(void)) {
    return object_isClass(self) ? string_format("%s", class_name_of(self))
                                : string_format("<%s: %p>", class_name_of(self), self);
}

static const ns_string *describe_for_debugging(RECEIVER(void)) {
    return object_description(self);
}

/* Collections are written as old-style property lists, which quote all but plain words. */
static void write_quoted(text_buffer *out, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    if (*text != '\0' && text[strspn(text, plain)] == '\0') {
        text_puts(out, text);
        return;
    }
    text_putc(out, '"');
    for (; *text != '\0'; text++) {
        if (strchr("\"\\\n", *text) != NULL)
            text_putc(out, '\\');
        text_putc(out, *text == '\n' ? 'n' : *text);
    }
    text_putc(out, '"');
}

static int compare_descriptions(const void *a, const void *b) {
    return strcmp(string_utf8(object_description(*(void *const *)a)),
                  string_utf8(object_description(*(void *const *)b)));
}

static void write_element(text_buffer *out, const void *object, int indent) {
    enum { STEP = 4 };
    const bool is_set = object_is(object, &ns_set_class);
    const bool is_dictionary = object_is(object, &ns_dictionary_class);
    if (!is_set && !is_dictionary && !object_is(object, &ns_array_class)) {
        write_quoted(out, string_utf8(object_description(object)));
        return;
    }
    const ns_dictionary *dictionary = object;
    ns_array *list =
        object_autorelease(array_new_copy(is_set || is_dictionary ? dictionary->keys : object));
    if (is_dictionary && list->count > 1)
        qsort(list->items, list->count, sizeof(void *), compare_descriptions);
    text_puts(out, is_dictionary ? "{\n" : is_set ? "{(\n" : "(\n");
    for (size_t i = 0; i < list->count; i++) {
        text_printf(out, "%*s", indent + STEP, "");
        write_element(out, list->items[i], indent + STEP);
        if (is_dictionary) {
            text_puts(out, " = ");
            write_element(out, dictionary_get(dictionary, list->items[i]), indent + STEP);
        }
        text_puts(out, is_dictionary ? ";\n" : i + 1 < list->count ? ",\n" : "\n");
    }
    text_printf(out, "%*s%s", indent, "", is_dictionary ? "}" : is_set ? ")}" : ")");
}

static ns_string *describe_collection(RECEIVER(void)) {
    text_buffer out = {0};
    write_element(&out, self, 0);
    ns_string *description = string_of(text_string(&out), out.length);
    text_free(&out);
    return description;
}

void NSLogv(NSString *format, va_list arguments) {
    void *pool = pool_push();
    const char *line = format != NULL ? string_utf8(string_with_format(format, arguments)) : "";
    struct timespec now;
    struct tm local;
    char date[32];
    clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(date, sizeof date, "%F %T", localtime_r(&now.tv_sec, &local));
    (void)fprintf(stderr, "%s.%03ld %s[%d:%d] %s%s", date, now.tv_nsec / 1000000,
                  program_invocation_short_name, getpid(), gettid(), line,
                  text_ends_with(line, "\n") ? "" : "\n");
    object_release(pool);
}

void NSLog(NSString *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    NSLogv(format, arguments);
    va_end(arguments);
}

NSString *NSStringFromClass(Class cls) {
    return cls != Nil ? string_format("%s", class_getName(cls)) : NULL;
}

NSString *NSStringFromSelector(SEL selector) {
    return selector != NULL ? string_format("%s", sel_getName(selector)) : NULL;
}

NSString *NSStringFromProtocol(Protocol *protocol) {
    return protocol != NULL ? string_format("%s", protocol_getName(protocol)) : NULL;
}

NSString *NSStringFromRange(NSRange range) {
    return string_format("{%lu, %lu}", range.location, range.length);
}

Class NSClassFromString(NSString *name) {
    return name != NULL ? objc_getClass(string_utf8(name)) : Nil;
}

SEL NSSelectorFromString(NSString *name) {
    return name != NULL ? sel_registerName(string_utf8(name)) : NULL;
}

Protocol *NSProtocolFromString(NSString *name) {
    return name != NULL ? objc_getProtocol(string_utf8(name)) : NULL;
}

#include "methods/foundation/object.inc"
