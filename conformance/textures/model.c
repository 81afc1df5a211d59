#include "conformance/textures/model.h"

#include <string.h>

static void release_texture(void *texture) {
    foil_texture_release(texture);
}

static void release_sampler(void *sampler) {
    foil_sampler_release(sampler);
}

foil_texture *model_own(foil_texture *texture) {
    return test_defer(release_texture, texture);
}

foil_sampler *model_sampler(foil_sampler_desc desc) {
    foil_sampler *sampler = NULL;
    OK(foil_sampler_create(test_device(), &desc, &sampler));
    return test_defer(release_sampler, sampler);
}

double model_between(uint64_t *state, double low, double high) {
    return low + (high - low) * (double)(library_random(state) >> 40) / (1 << 24);
}

static int64_t level_length(foil_texture *texture, int64_t level) {
    const foil_region all = foil_texture_level(texture, level);
    return all.width * all.height * all.depth *
           pixel_format(foil_texture_get_info(texture)->format)->size;
}

static void fill_pixel(const foil_format_info *format, uint64_t *state, uint8_t *pixel) {
    const uint64_t bits[2] = {library_random(state), library_random(state)};
    double colour[4];
    for (int i = 0; i < 4; i++)
        colour[i] = model_between(state, 0, 1);
    if (format->kind >= FOIL_CHANNEL_FLOAT)
        pixel_encode(format, colour, pixel);
    else
        memcpy(pixel, bits, (size_t)format->size);
}

model_texture model_create(foil_texture_desc desc) {
    model_texture self = {0};
    OK(foil_texture_create(test_device(), &desc, &self.texture));
    self.info = foil_texture_get_info(model_own(self.texture));
    self.format = pixel_format(self.info->format);
    REQUIRE(self.info->levels <= MODEL_MAX_LEVELS);
    uint64_t state = (uint64_t)(desc.format * desc.width) + desc.type;
    for (int64_t level = 0; level < self.info->levels; level++) {
        const int64_t length = level_length(self.texture, level);
        self.pixels[level] = test_alloc((size_t)length);
        for (int64_t at = 0; at < length; at += self.format->size)
            fill_pixel(self.format, &state, self.pixels[level] + at);
        OK(foil_texture_write(self.texture, self.pixels[level], length,
                              &(foil_transfer_desc){.region.level = level}));
    }
    return self;
}

uint8_t *model_download(foil_texture *texture, int64_t level) {
    const int64_t length = level_length(texture, level);
    uint8_t *pixels = test_alloc((size_t)length);
    OK(foil_texture_read(texture, pixels, length, &(foil_transfer_desc){.region.level = level}));
    return pixels;
}

uint8_t *model_pixel(const model_texture *self, int64_t level, int64_t x, int64_t y, int64_t z) {
    const foil_region all = foil_texture_level(self->texture, level);
    REQUIRE(x >= 0 && x < all.width && y >= 0 && y < all.height && z >= 0 && z < all.depth);
    return self->pixels[level] + ((z * all.height + y) * all.width + x) * self->format->size;
}

model_colour model_read(const model_texture *self, int64_t level, int64_t x, int64_t y, int64_t z) {
    model_colour colour;
    pixel_decode(self->format, model_pixel(self, level, x, y, z), colour.channel);
    return colour;
}

int model_stride(int step) {
    const foil_device_info *info = foil_device_get_info(test_device());
    return test_is_full() || info->is_hardware || strcmp(info->backend, "emulator") == 0 ? 1 : step;
}
