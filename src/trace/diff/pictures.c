/* A large image is reduced by leaving pixels out, but the difference keeps the largest of each
 * block, so that a single wrong pixel shows. */
#include "trace/diff/pictures.h"

#include "support/pixel.h"
#include "trace/format/textures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 512, COLOURS = 3 };

/* One pixel of the three pictures. */
typedef struct {
    float sides[2][COLOURS];
    double difference;
} cell;

typedef struct {
    const compare_task *task;
    foil_format_info format;
    const backend_level *level;
    int64_t start, pixel_size;
    pictures *result;
    cell *cells;
} painter;

static void read_row(contents_cursor *cursor, int64_t offset, int64_t length, uint8_t *row) {
    for (int64_t done = 0, size = 0; done < length; done += size) {
        size = length - done;
        const uint8_t *bytes = cursor_span(cursor, offset + done, &size);
        memcpy(row + done, bytes, (size_t)size);
    }
}

static double distance(const double a[4], const double b[4]) {
    double most = 0;
    for (int i = 0; i < 4; i++)
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])))
            most = isfinite(a[i] - b[i]) ? fmax(most, fabs(a[i] - b[i])) : INFINITY;
    return most;
}

static void keep_colours(const painter *self, const double rgba[4], float colours[COLOURS]) {
    const char *channels = self->format.channels;
    pictures *result = self->result;
    for (int i = 0; i < COLOURS; i++) {
        colours[i] = (float)rgba[channels[1] ? i : channels[0] == 'a' ? 3 : 0];
        if (isfinite(colours[i])) {
            result->low = fmin(result->low, colours[i]);
            result->high = fmax(result->high, colours[i]);
        }
    }
}

static void add_row(const painter *self, int64_t y, uint8_t *const rows[2]) {
    pictures *result = self->result;
    const int64_t step = result->reduction;
    for (int64_t x = 0; x < self->level->size[0]; x++) {
        const int64_t at = x * self->pixel_size;
        const bool is_shown = x % step == 0 && y % step == 0;
        if (!is_shown && memcmp(rows[0] + at, rows[1] + at, (size_t)self->format.size) == 0)
            continue;
        cell *own = &self->cells[y / step * result->images[0].width + x / step];
        double rgba[2][4];
        for (int side = 0; side < 2; side++) {
            pixel_decode(&self->format, rows[side] + at, rgba[side]);
            if (is_shown)
                keep_colours(self, rgba[side], own->sides[side]);
        }
        const double apart = distance(rgba[0], rgba[1]);
        own->difference = fmax(own->difference, apart);
        result->largest = isfinite(apart) ? fmax(result->largest, apart) : result->largest;
    }
}

static foil_status gather(const painter *self) {
    const compare_side *sides[] = {&self->task->a, &self->task->b};
    const int64_t length = self->level->size[0] * self->pixel_size;
    contents_cursor cursors[] = {{.of = sides[0]->now}, {.of = sides[1]->now}};
    uint8_t *both = malloc(2 * (size_t)length);
    if (!both)
        return core_out_of_memory();
    uint8_t *const rows[] = {both, both + length};
    for (int64_t y = 0; y < self->level->size[1]; y++) {
        for (int side = 0; side < 2; side++)
            read_row(&cursors[side],
                     sides[side]->offset + self->start + y * self->level->bytes_per_row, length,
                     rows[side]);
        add_row(self, y, rows);
    }
    free(both);
    const foil_status first = cursor_close(&cursors[0]);
    const foil_status second = cursor_close(&cursors[1]);
    return first != FOIL_OK ? first : second;
}

static uint8_t to_byte(double fraction) {
    return (uint8_t)lround(UINT8_MAX * fmin(fmax(fraction, 0), 1));
}

/* Any difference is at least dark red, and the largest is yellow. */
static void paint(const painter *self, size_t index) {
    const pictures *result = self->result;
    const cell *own = &self->cells[index];
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < COLOURS; i++)
            ((uint8_t *)result->images[side].pixels)[COLOURS * index + i] =
                to_byte((own->sides[side][i] - result->low) / (result->high - result->low));
    uint8_t *heat = (uint8_t *)result->images[2].pixels + COLOURS * index;
    if (own->difference > 0) {
        const double fraction =
            own->difference < result->largest ? own->difference / result->largest : 1;
        heat[0] = to_byte(0.5 + fraction);
        heat[1] = to_byte(2 * fraction - 1);
    }
}

foil_status pictures_make(const compare_task *task, int64_t offset, arena *memory,
                          const pictures **result) {
    const backend_texture *texture = task->layout->texture;
    texel_place place;
    *result = NULL;
    if (!layout_find_texel(task->layout, offset, &place))
        return FOIL_OK;
    const backend_level *level = &texture->levels[place.level];
    const int64_t longest = level->size[0] > level->size[1] ? level->size[0] : level->size[1];
    const int64_t step = (longest + LONGEST_SIDE - 1) / LONGEST_SIDE;
    const core_image image = {(level->size[0] + step - 1) / step,
                              (level->size[1] + step - 1) / step, COLOURS, 8, NULL};
    const size_t count = (size_t)(image.width * image.height);
    text_buffer words = {0};
    texture_say(texture, &words);
    pictures made = {.texture = arena_string(memory, text_string(&words)),
                     .level = texture->info.levels > 1 ? place.level : -1,
                     .slice = level->size[2] > 1 ? place.position[2] : -1,
                     .reduction = step,
                     .high = 1};
    text_free(&words);
    for (int i = 0; i < FOIL_COUNT(made.images); i++) {
        made.images[i] = image;
        made.images[i].pixels = arena_array(memory, count, COLOURS);
    }
    painter self = {task,
                    *texture->format,
                    level,
                    level->offset - texture->levels[0].offset +
                        place.position[2] * level->bytes_per_image,
                    texture->format->size * texture->info.samples,
                    &made,
                    calloc(count, sizeof(cell))};
    if (self.format.kind == FOIL_CHANNEL_SRGB) /* which a browser expects */
        self.format.kind = FOIL_CHANNEL_UNORM;
    const foil_status status = self.cells && !memory->failed ? gather(&self) : core_out_of_memory();
    for (size_t i = 0; status == FOIL_OK && i < count; i++)
        paint(&self, i);
    free(self.cells);
    if (status == FOIL_OK)
        *result = (const void *)arena_copy(memory, &made, sizeof made);
    return status;
}
