/* A texture with a copy of its pixels on the host, and sampling computed from that copy, in double
 * precision. Everything made here lasts until the case ends. */
#ifndef FOIL_CONFORMANCE_TEXTURES_MODEL_H
#define FOIL_CONFORMANCE_TEXTURES_MODEL_H

#include "conformance/library/launching.h"
#include "support/pixel.h"

enum { MODEL_MAX_LEVELS = 8 };

typedef struct {
    foil_texture *texture;
    const foil_texture_info *info;
    const foil_format_info *format;
    uint8_t *pixels[MODEL_MAX_LEVELS]; /* dense */
} model_texture;

typedef struct {
    double channel[4];
} model_colour;

/* Every level gets random pixels, which for a float format lie between 0 and 1. */
model_texture model_create(foil_texture_desc desc);

foil_texture *model_own(foil_texture *texture);
foil_sampler *model_sampler(foil_sampler_desc desc);

/* Waits, and gives the bytes of a level as the device has them. */
uint8_t *model_download(foil_texture *texture, int64_t level);

uint8_t *model_pixel(const model_texture *self, int64_t level, int64_t x, int64_t y, int64_t z);
model_colour model_read(const model_texture *self, int64_t level, int64_t x, int64_t y, int64_t z);

/* Each format and bound sampler costs a build where Foil stands in for Metal and makes machine
 * code. There, a sweep takes only every `step`th, unless this is a full run. */
int model_stride(int step);

double model_between(uint64_t *state, double low, double high);

/* The arguments of a call, as kernels get them. */
typedef struct {
    float point[4], along_x[4], along_y[4];
    int32_t offset[4];
    float lod, min_lod, reference;
    uint32_t layer;
    uint64_t sampler, padding;
} model_query;

#define MODEL_QUERY_MSL                                                                            \
    "struct query { float4 point, along_x, along_y; int4 offset; float lod, min_lod, reference;\n" \
    "               uint layer; sampler s; ulong padding; };\n"

/* Which of a query's fields a call has, and what it does. */
enum {
    MODEL_OFFSET = 1 << 0,
    MODEL_LOD = 1 << 1,
    MODEL_GRADIENTS = 1 << 2,
    MODEL_MIN_LOD = 1 << 3,
    MODEL_COMPARES = 1 << 4,
    MODEL_GATHERS_X = 1 << 5,
    MODEL_GATHERS_Z = 1 << 6,
    MODEL_MINIMUM = 1 << 7,
    MODEL_MAXIMUM = 1 << 8,
};

/* False if the query is so near a tie that rounding in float may decide it either way. */
bool model_sample(const model_texture *self, const foil_sampler_desc *sampler,
                  const model_query *query, unsigned call, model_colour *result);

#endif
