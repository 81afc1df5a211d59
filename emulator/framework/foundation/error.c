/* NSError, and the errors of files. */
#include "emulator/framework/foundation/foundation.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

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

static int64_t file_error_code(int cause, file_use use) {
    switch (cause) {
    case ENOENT:
    case ENOTDIR: return use == READING ? NSFileReadNoSuchFileError : NSFileNoSuchFileError;
    case EACCES:
    case EPERM: return use == READING ? NSFileReadNoPermissionError : NSFileWriteNoPermissionError;
    case EEXIST: return NSFileWriteFileExistsError;
    case EILSEQ:
        return use == READING ? NSFileReadInapplicableStringEncodingError
                              : NSFileWriteInapplicableStringEncodingError;
    default: return use == READING ? NSFileReadUnknownError : NSFileWriteUnknownError;
    }
}

bool file_failure(const void *place, file_use use, ns_error **error) {
    const int cause = errno;
    if (error == NULL)
        return false;
    const ns_string *path = string_format("%s", place_path(place));
    const char *reason = cause == EILSEQ ? "the text does not fit the encoding" : strerror(cause);
    ns_error *failure =
        error_new(NSCocoaErrorDomain, file_error_code(cause, use), "Cannot %s \"%s\": %s",
                  use == READING ? "read" : "change",
                  string_utf8(string_size(path) > 0 ? path : object_description(place)), reason);
    dictionary_set(failure->user_info, NSFilePathErrorKey, path);
    dictionary_set(failure->user_info, NSUnderlyingErrorKey,
                   object_autorelease(error_new(NSPOSIXErrorDomain, cause, "%s", strerror(cause))));
    error_hand_over(failure, error);
    return false;
}

static ns_error *init_error(RECEIVER(ns_error), const ns_string *domain, int64_t code,
                            const ns_dictionary *user_info) {
    self->domain = object_clone(domain);
    self->code = code;
    self->user_info =
        user_info != NULL ? object_clone(user_info) : object_new(&ns_dictionary_class);
    return self;
}

static void *lend_info(RECEIVER(const ns_error), const ns_string *key) {
    return self->user_info != NULL ? object_lend(dictionary_get(self->user_info, key)) : NULL;
}

static const char *domain_of(const ns_error *error) {
    return string_utf8(object_description(error->domain));
}

static ns_string *localized_description(RECEIVER(ns_error)) {
    ns_string *description = lend_info(self, cmd, NSLocalizedDescriptionKey);
    return description != NULL ? description
                               : string_format("%s error %" PRId64, domain_of(self), self->code);
}

static ns_string *describe(RECEIVER(ns_error)) {
    return string_format("Error Domain=%s Code=%" PRId64 " \"%s\"", domain_of(self), self->code,
                         string_utf8(object_description(localized_description(self, cmd))));
}

class_spec ns_error_class = {.name = "NSError", .size = sizeof(ns_error)};

#include "methods/foundation/error.inc"
