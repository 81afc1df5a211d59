/* NSError. */
#include "emulator/framework/foundation/foundation.h"

#include <inttypes.h>

EXPORT_STRING(NSCocoaErrorDomain, "NSCocoaErrorDomain");
EXPORT_STRING(NSPOSIXErrorDomain, "NSPOSIXErrorDomain");
EXPORT_STRING(NSLocalizedDescriptionKey, "NSLocalizedDescription");
EXPORT_STRING(NSLocalizedFailureReasonErrorKey, "NSLocalizedFailureReason");
EXPORT_STRING(NSLocalizedRecoverySuggestionErrorKey, "NSLocalizedRecoverySuggestion");

ns_error *error_new(const ns_string *domain, int64_t code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ns_string *description = string_new_list(format, arguments);
    va_end(arguments);
    ns_error *error = object_new(&ns_error_class);
    error->domain = object_retain(domain);
    error->code = code;
    error->user_info = object_new(&ns_dictionary_class);
    dictionary_set(error->user_info, NSLocalizedDescriptionKey, description);
    object_release(description);
    return error;
}

const char *error_text(const ns_error *error) {
    return string_utf8(dictionary_get(error->user_info, NSLocalizedDescriptionKey));
}

void error_hand_over(ns_error *error, ns_error **out) {
    if (out == NULL)
        object_release(error);
    else if (error != NULL)
        *out = object_autorelease(error);
}

static ns_error *init_error(RECEIVER(ns_error), const ns_string *domain, int64_t code,
                            const ns_dictionary *user_info) {
    REQUIRE_KIND(domain, ns_string_class);
    REQUIRE_KIND_OR_NIL(user_info, ns_dictionary_class);
    self->domain = object_retain(domain);
    self->code = code;
    self->user_info = object_retain(user_info);
    return self;
}

static ns_string *lend_info(const ns_error *error, const ns_string *key) {
    return error->user_info != NULL ? object_lend(dictionary_get(error->user_info, key)) : NULL;
}

static ns_string *localized_description(RECEIVER(ns_error)) {
    ns_string *description = lend_info(self, NSLocalizedDescriptionKey);
    if (description != NULL)
        return description;
    const char *domain = self->domain != NULL ? string_utf8(self->domain) : "unknown";
    return object_autorelease(string_new_format("%s error %" PRId64, domain, self->code));
}

static ns_string *failure_reason(RECEIVER(ns_error)) {
    return lend_info(self, NSLocalizedFailureReasonErrorKey);
}

static ns_string *recovery_suggestion(RECEIVER(ns_error)) {
    return lend_info(self, NSLocalizedRecoverySuggestionErrorKey);
}

class_spec ns_error_class = {.name = "NSError", .size = sizeof(ns_error)};

#include "methods/foundation/error.inc"
