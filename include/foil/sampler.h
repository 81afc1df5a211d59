/* Samplers: how a kernel's `sample` and `gather` turn coordinates into pixels. */
#ifndef FOIL_SAMPLER_H
#define FOIL_SAMPLER_H

#include <foil/base.h>

FOIL_BEGIN_DECLS

/* These enumerations have Metal's numbers. */

typedef enum foil_filter {
    FOIL_FILTER_NEAREST = 0,
    FOIL_FILTER_LINEAR = 1,
    FOIL_FILTER_BICUBIC = 2 /* on the emulator only: Metal has it just for constexpr samplers */
} foil_filter;

typedef enum foil_mip_filter {
    FOIL_MIP_NONE = 0, /* always level 0 */
    FOIL_MIP_NEAREST = 1,
    FOIL_MIP_LINEAR = 2
} foil_mip_filter;

typedef enum foil_address_mode {
    FOIL_ADDRESS_CLAMP_TO_EDGE = 0,
    FOIL_ADDRESS_MIRROR_CLAMP_TO_EDGE = 1,
    FOIL_ADDRESS_REPEAT = 2,
    FOIL_ADDRESS_MIRRORED_REPEAT = 3,
    FOIL_ADDRESS_CLAMP_TO_ZERO = 4,
    FOIL_ADDRESS_CLAMP_TO_BORDER = 5
} foil_address_mode;

typedef enum foil_border_color {
    FOIL_BORDER_TRANSPARENT_BLACK = 0,
    FOIL_BORDER_OPAQUE_BLACK = 1,
    FOIL_BORDER_OPAQUE_WHITE = 2
} foil_border_color;

typedef enum foil_compare_function {
    FOIL_COMPARE_NEVER = 0,
    FOIL_COMPARE_LESS = 1,
    FOIL_COMPARE_EQUAL = 2,
    FOIL_COMPARE_LESS_EQUAL = 3,
    FOIL_COMPARE_GREATER = 4,
    FOIL_COMPARE_NOT_EQUAL = 5,
    FOIL_COMPARE_GREATER_EQUAL = 6,
    FOIL_COMPARE_ALWAYS = 7
} foil_compare_function;

typedef struct foil_sampler_desc {
    foil_filter min_filter, mag_filter;
    foil_mip_filter mip_filter;
    foil_address_mode address[3]; /* along s, t and r */
    foil_border_color border_color;
    foil_compare_function compare;
    /* Coordinates count pixels, and do not run from 0 to 1. The two filters must then be equal,
     * with no mipmaps or anisotropy, and every address mode must clamp. */
    bool pixel_coordinates;
    bool clamps_lod; /* whether the next two apply */
    float lod_min, lod_max;
    int max_anisotropy; /* 1 to 16; 0 means 1 */
    bool lenient;       /* goes ahead with pixel coordinates that break their rules */
    const char *label;
    uint64_t reserved[8];
} foil_sampler_desc;

/* `desc` may be NULL. */
foil_status foil_sampler_create(foil_device *device, const foil_sampler_desc *desc,
                                foil_sampler **sampler);

/* Reads a sampler in MSL's words, such as "filter=linear,address=repeat". The keys are coord,
 * address, s_address, t_address, r_address, border_color, filter, mag_filter, min_filter,
 * mip_filter, compare_func, max_anisotropy and lod_clamp, which takes MIN:MAX. */
foil_status foil_sampler_parse(const char *text, foil_sampler_desc *desc);

/* A launch holds a reference to a sampler that it binds, but not to one whose id is stored. */
foil_sampler *foil_sampler_retain(foil_sampler *sampler);
void foil_sampler_release(foil_sampler *sampler);

/* Valid for the sampler's life. */
const foil_sampler_desc *foil_sampler_get_desc(const foil_sampler *sampler);

/* Metal's gpuResourceID: store it where a kernel expects a sampler in a buffer. */
uint64_t foil_sampler_resource_id(const foil_sampler *sampler);

FOIL_END_DECLS

#endif
