#include "core/error.h"

#include "support/text.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const char no_memory[] = "out of host memory";

/* Holds each thread's message, so that it is freed when the thread ends. */
static pthread_key_t message_key;
static pthread_once_t message_key_once = PTHREAD_ONCE_INIT;
static _Thread_local bool message_was_lost;

static void make_message_key(void) {
    (void)pthread_key_create(&message_key, free);
}

void core_set_error(const char *format, ...) {
    int cause = errno;
    text_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);

    (void)pthread_once(&message_key_once, make_message_key);
    char *old = pthread_getspecific(message_key), *message = text_take(&text);
    message_was_lost = !message || pthread_setspecific(message_key, message) != 0;
    free(message_was_lost ? message : old);
    errno = cause;
}

foil_status core_fail_on_file(const char *verb, const char *path) {
    if (errno == ENOMEM)
        return core_out_of_memory();
    return core_fail(errno == ENOENT && strcmp(verb, "read") == 0 ? FOIL_ERROR_NOT_FOUND
                                                                  : FOIL_ERROR_IO,
                     "cannot %s '%s': %s", verb, path, strerror(errno));
}

foil_status core_check_list(const void *items, int64_t count, const char *call, const char *what) {
    if (count < 0)
        return core_fail(FOIL_ERROR_INVALID, "%s: the count of %s is %lld", call, what,
                         (long long)count);
    if (count > 0 && !items)
        return core_fail(FOIL_ERROR_INVALID, "%s: the list of %s is NULL, but its count is %lld",
                         call, what, (long long)count);
    return FOIL_OK;
}

foil_status core_check_zero_words(const uint64_t *words, int64_t count, const char *call) {
    uint64_t bits = 0;
    for (int64_t i = 0; i < count; i++)
        bits |= words[i];
    if (bits == 0)
        return FOIL_OK;
    return core_fail(FOIL_ERROR_INVALID,
                     "%s: a descriptor's reserved words are not zero; it is uninitialised, or "
                     "meant for a newer Foil",
                     call);
}

const char *foil_last_error(void) {
    (void)pthread_once(&message_key_once, make_message_key);
    const char *message = message_was_lost ? no_memory : pthread_getspecific(message_key);
    return message ? message : "";
}

const char *foil_status_name(foil_status status) {
    switch (status) {
    case FOIL_OK: return "no error";
    case FOIL_ERROR_INVALID: return "invalid argument";
    case FOIL_ERROR_NOT_FOUND: return "not found";
    case FOIL_ERROR_COMPILE: return "compile error";
    case FOIL_ERROR_UNSUPPORTED: return "unsupported";
    case FOIL_ERROR_UNAVAILABLE: return "unavailable";
    case FOIL_ERROR_MEMORY: return "out of memory";
    case FOIL_ERROR_IO: return "input or output error";
    case FOIL_ERROR_FORMAT: return "bad file format";
    case FOIL_ERROR_FAULT: return "kernel fault";
    case FOIL_ERROR_TIMEOUT: return "timed out";
    case FOIL_ERROR_CANCELLED: return "cancelled";
    case FOIL_ERROR_DEVICE: return "device failure";
    case FOIL_ERROR_MISMATCH: return "unexpected results";
    }
    return "unknown status";
}

const char *foil_version(void) {
    return PACKAGE_VERSION;
}

void foil_free(void *memory) {
    free(memory);
}
