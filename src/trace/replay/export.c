/* Gives each argument a NumPy shape from its type, and a safe file name. */
#include "trace/replay/export.h"

#include "support/scalar.h"
#include "trace/format/views.h"

#include <stdlib.h>
#include <string.h>

/* Rows of one scalar type where the elements allow, and otherwise rows of bytes. */
static npy_array shape_of(const view *argument, int64_t size) {
    const foil_scalar scalar = layout_plain_scalar(&argument->layout);
    const int64_t unit = scalar ? foil_scalar_size(scalar) : 1;
    const int64_t element = argument->layout.type ? argument->layout.type->size : 0;
    npy_array array = {.type = scalar ? scalar_npy_type(scalar) : NPY_U8, .rank = 1};
    array.shape[0] = size / unit;
    if (element > unit && element % unit == 0 && size % element == 0) {
        array.rank = 2;
        array.shape[0] = size / element;
        array.shape[1] = element / unit;
    }
    return array;
}

/* Level 0, with its rows moved together at the start of `data`. */
static npy_array take_image(const backend_texture *texture, char *data) {
    const backend_level *level = &texture->levels[0];
    const int64_t row = level->size[0] * texture->format->size * texture->info.samples;
    const int64_t sizes[] = {level->size[2], level->size[1], level->size[0], texture->info.samples,
                             texture->format->scalar_count};
    npy_array array = {.type = scalar_npy_type(texture->format->scalar)};
    for (int i = 0; i < FOIL_COUNT(sizes); i++)
        if (sizes[i] > 1 || i == 1 || i == 2)
            array.shape[array.rank++] = sizes[i];
    for (int64_t y = 0; y < level->size[1] * level->size[2]; y++)
        memmove(data + y * row, data + y * level->bytes_per_row, (size_t)row);
    return array;
}

static foil_status write_array(const char *stem, const char *when, const view *argument,
                               const contents *bytes) {
    char *path = text_format("%s-%s.npy", stem, when);
    char *data = malloc((size_t)bytes->length);
    foil_status status = path && data ? contents_load(bytes, data) : core_out_of_memory();
    if (status == FOIL_OK) {
        const int64_t size = bytes->length - argument->offset;
        memmove(data, data + argument->offset, (size_t)size);
        npy_array array = argument->layout.texture ? take_image(argument->layout.texture, data)
                                                   : shape_of(argument, size);
        npy_error why;
        array.data = data;
        if (!npy_write(path, &array, &why))
            status = core_fail(FOIL_ERROR_IO, "%s", why.text);
    }
    free(path);
    free(data);
    return status;
}

/* The name comes from the trace, so only what is safe in a file's name is kept. */
static char *stem_of(const char *directory, size_t index, const char *name) {
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    enum { LONGEST = 128 };
    text_buffer stem = {0};
    text_printf(&stem, "%s/%zu-", directory, index);
    for (size_t i = 0; name[i] && i < LONGEST; i++)
        text_putc(&stem, strchr(safe, name[i]) ? name[i] : '_');
    return text_take(&stem);
}

foil_status export_dispatch(const char *directory, size_t index, const trace_dispatch *recorded,
                            const trace_dispatch *replayed) {
    view_list views;
    foil_status status = views_make(recorded, &views);
    for (size_t i = 0; i < views.count && status == FOIL_OK; i++) {
        const view *argument = &views.items[i];
        const trace_buffer *buffer = argument->buffer;
        char *stem = stem_of(directory, index, argument->name);
        status =
            stem ? write_array(stem, "before", argument, &buffer->before) : core_out_of_memory();
        if (status == FOIL_OK && argument->is_writable)
            status = write_array(stem, "recorded", argument, &buffer->after);
        if (status == FOIL_OK && argument->is_writable)
            status = write_array(stem, "replayed", argument,
                                 &replayed->buffers[buffer - recorded->buffers].after);
        free(stem);
    }
    views_free(&views);
    return status;
}
