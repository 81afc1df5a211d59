/* NSFileHandle, over a file descriptor. Its methods have no error parameter, so failures raise. */
#include "emulator/framework/foundation/foundation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    ns_object base;
    int descriptor;
    bool closes;
} ns_file_handle;

static size_t checked(RECEIVER(const ns_file_handle), ssize_t result) {
    if (result < 0)
        raise_exception(self, cmd, NSFileHandleOperationException, "%s", strerror(errno));
    return (size_t)result;
}

static ns_file_handle *init_with_descriptor(RECEIVER(ns_file_handle), int descriptor, bool closes) {
    self->descriptor = descriptor;
    self->closes = closes;
    return self;
}

static ns_file_handle *init_with_path(RECEIVER(ns_file_handle), const ns_string *path, int mode) {
    const int descriptor = open(string_utf8(path), mode | O_CLOEXEC);
    return descriptor >= 0 ? init_with_descriptor(self, cmd, descriptor, true) : abandon(self);
}

static ns_data *read_data(RECEIVER(const ns_file_handle), uint64_t length) {
    enum { STEP = 1 << 16 };
    ns_data *data = object_autorelease(data_new("", 0));
    for (size_t got = 1; got > 0 && data->size < length; data->size += got) {
        if (data->size == data->capacity) {
            data->capacity =
                length - data->size > data->size + STEP ? (2 * data->size) + STEP : length;
            data->bytes = must_have(realloc(data->bytes, data->capacity));
        }
        got = checked(self, cmd,
                      TEMP_FAILURE_RETRY(read(self->descriptor, data->bytes + data->size,
                                              data->capacity - data->size)));
    }
    return data;
}

static void write_data(RECEIVER(const ns_file_handle), const ns_data *data) {
    for (size_t done = 0; done < data->size;)
        done += checked(
            self, cmd,
            TEMP_FAILURE_RETRY(write(self->descriptor, data->bytes + done, data->size - done)));
}

static uint64_t seek(RECEIVER(const ns_file_handle), uint64_t offset, int origin) {
    return checked(self, cmd, lseek(self->descriptor, (off_t)offset, origin));
}

/* A pipe or a terminal has nothing to synchronise. */
static void synchronize(RECEIVER(const ns_file_handle)) {
    (void)checked(self, cmd, fsync(self->descriptor) == 0 || errno == EINVAL ? 0 : -1);
}

static void close_file(RECEIVER(ns_file_handle)) {
    if (self->descriptor >= 0)
        (void)close(self->descriptor);
    self->descriptor = -1;
}

static void set_defaults(void *object) {
    ((ns_file_handle *)object)->descriptor = -1;
}

static void destroy(void *object) {
    if (((ns_file_handle *)object)->closes)
        close_file(object, NULL);
}

class_spec ns_file_handle_class = {
    .name = "NSFileHandle",
    .size = sizeof(ns_file_handle),
    .set_defaults = set_defaults,
    .destroy = destroy,
};

#include "methods/foundation/file_handle.inc"
