/* NSFileHandle, over a file descriptor. A method with no error parameter raises when it fails. */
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

/* For messages: a handle does not know its file's name. */
static ns_string *place_of(const ns_file_handle *handle) {
    const int cause = errno;
    ns_string *place = string_format("/dev/fd/%d", handle->descriptor);
    errno = cause;
    return place;
}

static void raise_if(RECEIVER(const ns_file_handle), const ns_error *error) {
    if (error != NULL)
        raise_exception(self, cmd, NSFileHandleOperationException, "%s", error_text(error));
}

static ns_file_handle *init_with_descriptor(RECEIVER(ns_file_handle), int descriptor, bool closes) {
    self->descriptor = descriptor;
    self->closes = closes;
    return self;
}

static ns_file_handle *init_with_place(RECEIVER(ns_file_handle), const void *place,
                                       ns_error **error, int mode) {
    const int descriptor = open(place_path(place), mode | O_CLOEXEC);
    if (descriptor >= 0)
        return init_with_descriptor(self, cmd, descriptor, true);
    (void)file_failure(place, mode == O_RDONLY ? READING : WRITING, error);
    return abandon(self);
}

static ns_file_handle *init_with_path(RECEIVER(ns_file_handle), const ns_string *path, int mode) {
    return init_with_place(self, cmd, path, NULL, mode);
}

static ns_data *try_read(RECEIVER(const ns_file_handle), uint64_t length, ns_error **error) {
    enum { STEP = 1 << 16 };
    ns_data *data = object_autorelease(data_new("", 0));
    for (ssize_t got = 1; got > 0 && data->size < length; data->size += (size_t)got) {
        if (data->size == data->capacity) {
            data->capacity =
                length - data->size > data->size + STEP ? (2 * data->size) + STEP : length;
            data->bytes = must_have(realloc(data->bytes, data->capacity));
        }
        got = TEMP_FAILURE_RETRY(
            read(self->descriptor, data->bytes + data->size, data->capacity - data->size));
        if (got < 0 && !file_failure(place_of(self), READING, error))
            return NULL;
    }
    return data;
}

static ns_data *try_read_all(RECEIVER(const ns_file_handle), ns_error **error) {
    return try_read(self, cmd, UINT64_MAX, error);
}

static ns_data *read_data(RECEIVER(const ns_file_handle), uint64_t length) {
    ns_error *error = NULL;
    ns_data *data = try_read(self, cmd, length, &error);
    raise_if(self, cmd, error);
    return data;
}

static bool try_write(RECEIVER(const ns_file_handle), const ns_data *data, ns_error **error) {
    for (size_t done = 0; done < data->size;) {
        const ssize_t written =
            TEMP_FAILURE_RETRY(write(self->descriptor, data->bytes + done, data->size - done));
        if (written < 0)
            return file_failure(place_of(self), WRITING, error);
        done += (size_t)written;
    }
    return true;
}

static void write_data(RECEIVER(const ns_file_handle), const ns_data *data) {
    ns_error *error = NULL;
    (void)try_write(self, cmd, data, &error);
    raise_if(self, cmd, error);
}

static bool try_seek(RECEIVER(const ns_file_handle), uint64_t offset, ns_error **error) {
    return lseek(self->descriptor, (off_t)offset, SEEK_SET) >= 0 ||
           file_failure(place_of(self), READING, error);
}

static uint64_t seek(RECEIVER(const ns_file_handle), uint64_t offset, int origin) {
    return checked(self, cmd, lseek(self->descriptor, (off_t)offset, origin));
}

/* A pipe or a terminal has nothing to synchronise. */
static void synchronize(RECEIVER(const ns_file_handle)) {
    (void)checked(self, cmd, fsync(self->descriptor) == 0 || errno == EINVAL ? 0 : -1);
}

static bool try_close(RECEIVER(ns_file_handle), ns_error **error) {
    const bool is_closed = self->descriptor < 0 || close(self->descriptor) == 0;
    self->descriptor = -1;
    return is_closed || file_failure(place_of(self), WRITING, error);
}

static void close_file(RECEIVER(ns_file_handle)) {
    (void)try_close(self, cmd, NULL);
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
