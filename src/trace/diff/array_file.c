/* Streams a plain .npy file from the disk, and reads any other kind whole. */
#include "trace/diff/array_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool start_streaming(array_file *self, int64_t file_size) {
    if (!npy_start_stream(self->stream, &self->array))
        return false;
    self->data_start = ftello(self->stream);
    return (size_t)self->array.count * self->array.item_size <=
           (size_t)(file_size - self->data_start);
}

foil_status array_file_open(const char *path, array_file *self) {
    *self = (array_file){.path = path};
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && (self->stream = fopen(path, "rbe")) &&
        start_streaming(self, facts.st_size))
        return FOIL_OK;
    npy_free(&self->array);
    npy_error why;
    return npy_read(path, &self->array, &why) ? FOIL_OK
                                              : core_fail(FOIL_ERROR_FORMAT, "%s", why.text);
}

void array_file_close(array_file *self) {
    if (self->stream)
        (void)fclose(self->stream);
    npy_free(&self->array);
}

static foil_status read_stored(const array_file *self, int64_t offset, void *bytes, size_t size) {
    if (self->array.data)
        memcpy(bytes, (const char *)self->array.data + offset, size);
    else if (pread(fileno(self->stream), bytes, size, self->data_start + offset) != (ssize_t)size)
        return core_fail(FOIL_ERROR_IO, "%s: cannot read all of it", self->path);
    return FOIL_OK;
}

static foil_status read_converted(const void *source, int64_t offset, void *bytes, size_t size) {
    const array_file *self = source;
    if (self->read_as == self->array.type)
        return read_stored(self, offset, bytes, size);
    const size_t item_size = self->array.item_size;
    const int64_t first = offset / (int64_t)npy_type_size(self->read_as);
    const size_t count = size / npy_type_size(self->read_as);
    npy_array part = {.type = self->array.type,
                      .item_size = item_size,
                      .count = (int64_t)count,
                      .data = malloc(count * item_size)};
    foil_status status =
        part.data ? read_stored(self, first * (int64_t)item_size, part.data, count * item_size)
                  : core_out_of_memory();
    npy_error why;
    if (status == FOIL_OK && npy_convert(&part, self->read_as, self->path, &why))
        memcpy(bytes, part.data, size);
    else if (status == FOIL_OK && first)
        status = core_fail(FOIL_ERROR_INVALID, "%s (counting from element %lld)", why.text,
                           (long long)first);
    else if (status == FOIL_OK)
        status = core_fail(FOIL_ERROR_INVALID, "%s", why.text);
    npy_free(&part);
    return status;
}

contents array_file_contents(array_file *self, npy_type type) {
    self->read_as = type;
    const size_t item_size = type == NPY_RECORD ? self->array.item_size : npy_type_size(type);
    return (contents){
        .length = self->array.count * (int64_t)item_size, .read = read_converted, .source = self};
}
