/* The texture arguments of `foil run`. Functions give an exit status. */
#ifndef FOIL_CLI_TEXTURES_H
#define FOIL_CLI_TEXTURES_H

#include "cli/layout.h"

#include <foil/texture.h>
#include <foil/tolerance.h>

/* Reads texture:FORMAT:SIZE:VALUE or @FILE. `name` is for messages, and seeds `rand`. */
int textures_create(foil_device *device, const char *name, const char *text,
                    const foil_texture_signature *signature, bool has_mipmaps,
                    foil_texture **texture);

/* The type and count of level 0's pixels, with no bytes. */
elements textures_elements(const foil_texture *texture);

/* Reads a PNG file or a VALUE as the pixels of a texture like this one. */
int textures_read_like(const foil_texture *texture, const char *name, const char *text,
                       elements *result);

/* Gives an expected channel the actual one's value where the tolerance allows the difference. It
 * applies to normalised channels, from 0 to 1, and each step counts as one ULP. */
void textures_apply_tolerance(const foil_texture *texture, const foil_tolerance *tolerance,
                              const elements *actual, const elements *expected);

/* Whether the name ends in .png or .npy. */
bool textures_is_file(const char *path);

#endif
