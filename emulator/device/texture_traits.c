/* A kernel that uses textures is compiled for the formats and samplers of a launch, so that it has
 * no code for any other. Sizes are left out, and so is which declared texture has which format. */
#include "emulator/device/texture.h"

#include "support/json.h"

#include <stdio.h>
#include <string.h>

static const uint32_t *add_texture(texture_traits *traits, const backend_texture *texture) {
    const uint32_t *words = ((const emu_buffer *)texture->state)->texture;
    for (int i = 0; i < EMU_TEXTURE_TRAITS; i++) {
        traits->any[i] |= words[i];
        traits->all[i] &= words[i];
    }
    return words;
}

void texture_traits_collect(const backend_dispatch *command, texture_traits *traits) {
    memset(traits->any, 0, sizeof traits->any);
    memset(traits->all, UINT8_MAX, sizeof traits->all);
    traits->count = 0;
    for (size_t i = 0; i < command->declared_texture_count; i++)
        add_texture(traits, command->declared_textures[i]);
    for (size_t i = 0; i < command->binding_count; i++) {
        const backend_binding *binding = &command->bindings[i];
        if (!binding->texture && !binding->sampler)
            continue;
        const uint32_t n = traits->count++;
        uint32_t *words = memset(traits->bound[n].words, 0, sizeof traits->bound[n].words);
        traits->bound[n].slot = (uint32_t)binding->slot;
        traits->bound[n].is_sampler = !binding->texture;
        if (binding->texture)
            memcpy(words, add_texture(traits, binding->texture), sizeof traits->bound[n].words);
        else
            memcpy(words, &binding->sampler->resource_id, sizeof(uint64_t));
    }
}

size_t texture_traits_size(const texture_traits *traits) {
    return offsetof(texture_traits, bound) + traits->count * sizeof *traits->bound;
}

static json_t *describe_words(const uint32_t *words) {
    json_t *list = json_array();
    for (int i = 0; i < EMU_TEXTURE_TRAITS; i++)
        list = json_appended(list, json_integer(words[i]));
    return list;
}

json_t *texture_traits_describe(const texture_traits *traits) {
    json_t *whole = json_pack("{so so s{} s{}}", "any", describe_words(traits->any), "all",
                              describe_words(traits->all), "slots", "samplers");
    for (uint32_t i = 0; whole && i < traits->count; i++) {
        const bool is_sampler = traits->bound[i].is_sampler;
        json_int_t state = 0;
        memcpy(&state, traits->bound[i].words, sizeof state);
        char slot[16];
        snprintf(slot, sizeof slot, "%u", traits->bound[i].slot);
        if (json_object_set_new(json_object_get(whole, is_sampler ? "samplers" : "slots"), slot,
                                is_sampler ? json_integer(state)
                                           : describe_words(traits->bound[i].words)) != 0) {
            json_decref(whole);
            return NULL;
        }
    }
    return whole;
}
