/* NSData and NSMutableData, and reading and writing whole files. */
#include "emulator/framework/foundation/foundation.h"

#include "support/file.h"
#include "support/hash.h"

#include <resolv.h>
#include <stdlib.h>
#include <string.h>

ns_data *data_new_adopting(void *bytes, size_t size) {
    ns_data *data = object_new(&ns_data_class);
    data->bytes = bytes;
    data->size = data->capacity = size;
    return data;
}

ns_data *data_new(const void *bytes, size_t size) {
    return data_new_adopting(duplicate(bytes, size), size);
}

static void destroy(void *object) {
    ns_data *self = object;
    if (!self->is_borrowed)
        free(self->bytes);
    else if (self->deallocator != NULL)
        BLOCK_FUNCTION(self->deallocator, void *, size_t)(self->deallocator, self->bytes,
                                                          self->capacity);
    _Block_release(self->deallocator);
    self->deallocator = NULL;
}

/* New bytes are zeroes. */
static ns_data *set_length(RECEIVER(ns_data), uint64_t length) {
    if (length > self->capacity) {
        const size_t capacity = length / 2 > self->capacity ? length : 2 * self->capacity + 1;
        char *bytes = length <= PTRDIFF_MAX / 2 ? calloc(capacity, 1) : NULL;
        if (bytes == NULL)
            raise_exception(self, cmd, NSMallocException, "cannot allocate %zu bytes",
                            (size_t)length);
        if (self->size > 0)
            memcpy(bytes, self->bytes, self->size);
        destroy(self);
        self->bytes = bytes;
        self->capacity = capacity;
        self->is_borrowed = false;
    } else if (length > self->size) {
        memset(self->bytes + self->size, 0, length - self->size);
    }
    self->size = length;
    return self;
}

static void increase_length(RECEIVER(ns_data), uint64_t extra) {
    (void)set_length(self, cmd, extra <= SIZE_MAX - self->size ? self->size + extra : SIZE_MAX);
}

/* NULL stands for zeroes. The bytes may be the data's own. */
static ns_data *replace(RECEIVER(ns_data), ns_range range, const char *bytes, uint64_t length) {
    ensure_range(self, cmd, range, self->size);
    const bool is_own = bytes != NULL && (uintptr_t)bytes - (uintptr_t)self->bytes < self->size;
    char *copy = is_own ? duplicate(bytes, length) : NULL;
    const size_t tail = self->size - NSMaxRange(range);
    if (length > range.length)
        increase_length(self, cmd, length - range.length);
    if (tail > 0)
        memmove(self->bytes + range.location + length, self->bytes + NSMaxRange(range), tail);
    if (length > 0 && bytes != NULL)
        memcpy(self->bytes + range.location, is_own ? copy : bytes, length);
    else if (length > 0)
        memset(self->bytes + range.location, 0, length);
    self->size = range.location + length + tail;
    free(copy);
    return self;
}

/* The range may run past the end, which then moves. */
static void overwrite(RECEIVER(ns_data), ns_range range, const char *bytes) {
    ensure_range(self, cmd, NSMakeRange(range.location, 0), self->size);
    const size_t left = self->size - range.location;
    (void)replace(self, cmd, NSMakeRange(range.location, range.length < left ? range.length : left),
                  bytes, range.length);
}

static ns_data *append_bytes(RECEIVER(ns_data), const char *bytes, uint64_t length) {
    ENSURE_ITEMS(bytes, length);
    return replace(self, cmd, NSMakeRange(self->size, 0), bytes, length);
}

static ns_data *append_data(RECEIVER(ns_data), const ns_data *data) {
    return data != NULL ? append_bytes(self, cmd, data->bytes, data->size) : self;
}

static void set_data(RECEIVER(ns_data), const ns_data *data) {
    (void)replace(self, cmd, NSMakeRange(0, self->size), data->bytes, data->size);
}

static ns_data *init_with_capacity(RECEIVER(ns_data), uint64_t capacity) {
    set_length(self, cmd, capacity)->size = 0;
    return self;
}

static ns_data *init_no_copy(RECEIVER(ns_data), void *bytes, uint64_t length, bool frees) {
    ENSURE_ITEMS(bytes, length);
    self->bytes = bytes;
    self->size = self->capacity = length;
    self->is_borrowed = !frees;
    return self;
}

static ns_data *init_with_deallocator(RECEIVER(ns_data), void *bytes, uint64_t length,
                                      const block *deallocator) {
    init_no_copy(self, cmd, bytes, length, false)->deallocator = _Block_copy(deallocator);
    return self;
}

static ns_data *copy_as(RECEIVER(ns_data), IGNORED void *zone, const class_spec *kind) {
    if (kind == &ns_data_class && !object_is(self, &ns_mutable_data_class) && !self->is_borrowed)
        return object_retain(self);
    return append_data(object_new(kind), cmd, self);
}

static void get_range(RECEIVER(const ns_data), void *buffer, ns_range range) {
    ensure_range(self, cmd, range, self->size);
    if (range.length > 0)
        memcpy(buffer, self->bytes + range.location, range.length);
}

static void get_prefix(RECEIVER(const ns_data), void *buffer, uint64_t length) {
    get_range(self, cmd, buffer, NSMakeRange(0, length < self->size ? length : self->size));
}

static ns_data *subdata(RECEIVER(const ns_data), ns_range range) {
    ensure_range(self, cmd, range, self->size);
    return object_autorelease(
        data_new(range.length > 0 ? self->bytes + range.location : "", range.length));
}

static bool is_equal(RECEIVER(const ns_data), const ns_data *other) {
    return object_is(other, &ns_data_class) && self->size == other->size &&
           (self->size == 0 || memcmp(self->bytes, other->bytes, self->size) == 0);
}

static uint64_t hash(RECEIVER(const ns_data)) {
    return hash_bytes(self->bytes, self->size);
}

static ns_string *describe(RECEIVER(const ns_data)) {
    enum { SHOWN = 24 };
    char digits[(2 * SHOWN) + 1] = "";
    for (size_t i = 0; i < self->size && i < SHOWN; i++)
        (void)snprintf(&digits[2 * i], 3, "%02x", (unsigned char)self->bytes[i]);
    return string_format("{length = %zu, bytes = 0x%s%s}", self->size, digits,
                         self->size > SHOWN ? " ..." : "");
}

static ns_string *to_base64(RECEIVER(const ns_data), uint64_t options) {
    ENSURE(options == 0, "Foil's Base64 has no options");
    const size_t room = ((self->size + 2) / 3 * 4) + 1;
    const ns_data *text = object_autorelease(data_new_adopting(allocate(room, 1), room));
    (void)b64_ntop((const unsigned char *)self->bytes, self->size, text->bytes, room);
    return string_of(text->bytes, room - 1);
}

static ns_data *init_with_base64(RECEIVER(ns_data), const ns_string *text, uint64_t options) {
    ENSURE(options == 0, "Foil's Base64 has no options");
    (void)set_length(self, cmd, string_size(text) + 1);
    const int size = b64_pton(string_utf8(text), (unsigned char *)self->bytes, self->size);
    return size >= 0 ? set_length(self, cmd, (uint64_t)size) : abandon(self);
}

/* Files */

static ns_data *init_with_file(RECEIVER(ns_data), const void *place, IGNORED uint64_t options,
                               ns_error **error) {
    self->bytes = file_read(place_path(place), &self->size);
    self->capacity = self->size;
    return self->bytes != NULL || file_failure(place, READING, error) ? self : abandon(self);
}

ns_data *data_read(const void *place, ns_error **error) {
    return init_with_file(object_new(&ns_data_class), NULL, place, 0, error);
}

bool data_write(const ns_data *data, const void *place, uint64_t options, ns_error **error) {
    const char *bytes = data->size > 0 ? data->bytes : "";
    if (options == NSDataWritingAtomic && *place_path(place) != '\0')
        return file_write_atomic(place_path(place), bytes, data->size) ||
               file_failure(place, WRITING, error);
    FILE *file = fopen(place_path(place), options & NSDataWritingWithoutOverwriting ? "wxe" : "we");
    const bool is_whole = file != NULL && fwrite(bytes, 1, data->size, file) == data->size;
    return (file != NULL && fclose(file) == 0 && is_whole) || file_failure(place, WRITING, error);
}

static bool write_to_file(RECEIVER(const ns_data), const void *place, uint64_t options,
                          ns_error **error) {
    return data_write(self, place, options, error);
}

class_spec ns_data_class = {.name = "NSData", .size = sizeof(ns_data), .destroy = destroy};
class_spec ns_mutable_data_class = {
    .name = "NSMutableData", .super = &ns_data_class, .size = sizeof(ns_data)};

#include "methods/foundation/data.inc"
