/* NSException, the exceptions that Foundation raises, and the message for one that nothing catches.
 */
#include "emulator/framework/foundation/foundation.h"
#include "emulator/framework/objc/entry_points.h"

#include <inttypes.h>

struct ns_exception {
    ns_object base;
    ns_string *name, *reason;
    ns_dictionary *user_info;
};

class_spec ns_exception_class = {.name = "NSException", .size = sizeof(ns_exception)};

static NSUncaughtExceptionHandler *_Atomic uncaught_handler;

static ns_exception *init_exception(RECEIVER(ns_exception), const ns_string *name,
                                    const ns_string *reason, const ns_dictionary *user_info) {
    self->name = object_clone(name);
    self->reason = object_clone(reason);
    self->user_info = object_clone(user_info);
    return self;
}

static ns_string *describe(RECEIVER(ns_exception)) {
    return object_lend(self->reason != NULL ? self->reason : self->name);
}

_Noreturn static void throw_self(RECEIVER(ns_exception)) {
    objc_exception_throw((id)self);
}

_Noreturn static void throw_new(Class cls, const ns_string *name, const ns_string *reason) {
    throw_self(object_autorelease(init_exception(object_alloc(cls), NULL, name, reason, NULL)),
               NULL);
}

static void throw_formatted(CLASS_RECEIVER, const ns_string *name, const ns_string *format,
                            va_list arguments) {
    throw_new(self, name, string_with_format(format, arguments));
}

void raise_exception(const void *self, SEL cmd, const ns_string *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const ns_string *reason = object_autorelease(string_new_list(format, arguments));
    va_end(arguments);
    if (cmd != NULL)
        reason = string_format("%c[%s %s]: %s", object_isClass((id)self) ? '+' : '-',
                               class_name_of(self), sel_getName(cmd), string_utf8(reason));
    throw_new(ns_exception_class.registered, name, reason);
}

void raise_argument(const void *self, SEL cmd, const void *argument, const class_spec *kind,
                    const char *name) {
    if (object_is_deallocated(argument))
        fail_argument(self, cmd, argument, kind, name);
    ENSURE(argument != NULL, "%s must not be nil", name);
    raise_exception(self, cmd, NSInvalidArgumentException, "%s must be of type %s, not %s", name,
                    kind->name, class_name_of(argument));
}

void ensure_index(const void *self, SEL cmd, uint64_t index, size_t count) {
    if (index >= count)
        raise_exception(self, cmd, NSRangeException, "index %" PRIu64 " is beyond the length, %zu",
                        index, count);
}

void ensure_range(const void *self, SEL cmd, ns_range range, size_t count) {
    if (range.location > count || range.length > count - range.location)
        raise_exception(self, cmd, NSRangeException, "range {%lu, %lu} is beyond the length, %zu",
                        range.location, range.length, count);
}

void objc_enumerationMutation(id collection) {
    raise_exception(NULL, NULL, NSGenericException, "an %s was changed while it was enumerated",
                    class_name_of(collection));
}

void foil_fail_assertion(const char *file, int line, NSString *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const ns_string *reason = format != NULL ? string_with_format(format, arguments) : NULL;
    va_end(arguments);
    NSLog(STRING("*** Assertion failure at %s:%d"), file, line);
    throw_new(ns_exception_class.registered, NSInternalInconsistencyException, reason);
}

void NSSetUncaughtExceptionHandler(NSUncaughtExceptionHandler *handler) {
    uncaught_handler = handler;
}

static void report_uncaught(id object) {
    ns_exception *exception = (ns_exception *)object;
    const bool is_exception = object_is(object, &ns_exception_class) && exception->name != NULL;
    if (uncaught_handler != NULL && is_exception)
        uncaught_handler(exception);
    fatal("uncaught %s: %s", is_exception ? string_utf8(exception->name) : "exception",
          string_utf8(object_description(object)));
}

__attribute__((constructor)) static void install_reporter(void) {
    uncaught_exception_reporter = report_uncaught;
}

#include "methods/foundation/exception.inc"
