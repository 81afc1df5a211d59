/* The emulator's textures and samplers. A texture's state is an emu_buffer. */
#ifndef FOIL_DEVICE_TEXTURE_H
#define FOIL_DEVICE_TEXTURE_H

#include "emulator/device/emulator.h"
#include "emulator/stdlib/foil_internal/texture_abi.h"

/* texture.c */
foil_status emulator_texture_create(backend_device *device, backend_texture *texture);
void emulator_texture_destroy(backend_device *device, backend_texture *texture);
foil_status emulator_sampler_create(backend_device *device, backend_sampler *sampler);
void emulator_sampler_destroy(backend_device *device, backend_sampler *sampler);

/* texture_transfer.c */
void emulator_copy_pixels(const backend_pixel_copy *copy);
void emulator_generate_mipmaps(const backend_texture *texture);

/* texture_traits.c. What a kernel is compiled for, of a launch's textures and samplers. Launches
 * whose first `texture_traits_size` bytes are equal share their code. */
typedef struct {
    uint32_t any[EMU_TEXTURE_TRAITS], all[EMU_TEXTURE_TRAITS];
    uint32_t count;
    struct {
        uint32_t slot, is_sampler;
        uint32_t words[EMU_TEXTURE_TRAITS]; /* a sampler's state takes the first two */
    } bound[TEXTURE_SLOT_COUNT + SAMPLER_SLOT_COUNT];
} texture_traits;

void texture_traits_collect(const backend_dispatch *command, texture_traits *traits);
size_t texture_traits_size(const texture_traits *traits);

/* The "textures" of a variant, as abi.md has it. NULL when memory runs out. */
json_t *texture_traits_describe(const texture_traits *traits);

#endif
