/* Copies of pixels, and the making of mipmaps. Both carry along which bytes have been written. */
#include "emulator/device/texture.h"

#include "emulator/runtime/buffer_shadow.h"
#include "support/pixel.h"

#include <math.h>

void emulator_copy_pixels(const backend_pixel_copy *copy) {
    const backend_place *to = &copy->to, *from = &copy->from;
    const bool is_dense =
        to->bytes_per_row == copy->row_length && from->bytes_per_row == copy->row_length;
    const int64_t rows = is_dense ? copy->size[1] : 1;
    for (int64_t z = 0; z < copy->size[2]; z++)
        for (int64_t y = 0; y < copy->size[1]; y += rows)
            emulator_copy(&(backend_copy){
                .to = to->buffer,
                .from = from->buffer,
                .to_offset = to->offset + z * to->bytes_per_image + y * to->bytes_per_row,
                .from_offset = from->offset + z * from->bytes_per_image + y * from->bytes_per_row,
                .length = rows * copy->row_length});
}

static int64_t offset_of(const backend_texture *texture, const backend_level *level,
                         const int64_t at[3]) {
    return level->offset + at[2] * level->bytes_per_image + at[1] * level->bytes_per_row +
           at[0] * texture->format->size;
}

/* The two pixels of the larger level that lie around the centre of one of the smaller. */
typedef struct {
    int64_t first;
    double weight; /* of the second */
} neighbours;

static neighbours neighbours_of(int64_t position, int64_t size, int64_t larger_size) {
    const double centre = ((double)position + 0.5) * (double)larger_size / (double)size - 0.5;
    return (neighbours){(int64_t)centre, centre - floor(centre)};
}

/* A linear sample of the level before. Where sizes are even, that is the mean of a 2 x 2 box. */
static void make_pixel(const backend_texture *texture, const backend_level *level,
                       const int64_t at[3]) {
    const emu_buffer *memory = texture->memory->state;
    const backend_level *larger = level - 1;
    const uint64_t size = (uint64_t)texture->format->size;
    neighbours around[3];
    for (int axis = 0; axis < 3; axis++)
        around[axis] = neighbours_of(at[axis], level->size[axis], larger->size[axis]);
    double sum[4] = {0};
    bool is_written = true;
    for (int corner = 0; corner < (around[2].weight > 0 ? 8 : 4); corner++) {
        int64_t source[3];
        double weight = 1, colour[4];
        for (int axis = 0; axis < 3; axis++) {
            source[axis] = around[axis].first + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? around[axis].weight : 1 - around[axis].weight;
        }
        if (weight <= 0)
            continue;
        const uint64_t offset = (uint64_t)offset_of(texture, larger, source);
        pixel_decode(texture->format, (const char *)memory->data + offset, colour);
        is_written &= !memory->shadow || !emu_buffer_unwritten(memory, offset, size);
        for (int i = 0; i < 4; i++)
            sum[i] += weight * colour[i];
    }
    const uint64_t offset = (uint64_t)offset_of(texture, level, at);
    pixel_encode(texture->format, sum, (char *)memory->data + offset);
    (is_written ? emu_buffer_mark_written : emu_buffer_mark_unwritten)(memory, offset, size);
}

void emulator_generate_mipmaps(const backend_texture *texture) {
    for (int i = 1; i < texture->info.levels; i++) {
        const backend_level *level = &texture->levels[i];
        int64_t at[3];
        for (at[2] = 0; at[2] < level->size[2]; at[2]++)
            for (at[1] = 0; at[1] < level->size[1]; at[1]++)
                for (at[0] = 0; at[0] < level->size[0]; at[0]++)
                    make_pixel(texture, level, at);
    }
}
