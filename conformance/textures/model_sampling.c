/* Sampling as a weighted sum over texels. Where the MSL specification is silent, this follows the
 * chapter "Image Operations" of Vulkan's, which runs on Metal unchanged. */
#include "conformance/textures/model.h"

#include <math.h>
#include <string.h>

enum { STEPS = 256 };

typedef struct {
    const model_texture *texture;
    const foil_sampler_desc *sampler;
    const model_query *query;
    unsigned call;
    int axes, face;
    bool is_cube, is_near_tie;
    double point[3];
    int64_t level, size[3];
} sampling;

/* For each face, the directions to its right, down it and out through it. */
static const double frames[6][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
};

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static int face_towards(const double *direction) {
    int best = 0;
    for (int face = 1; face < 6; face++)
        best = dot(direction, frames[face][2]) > dot(direction, frames[best][2]) ? face : best;
    return best;
}

static double on_face(int face, int axis, const double *direction) {
    return (dot(direction, frames[face][axis]) / dot(direction, frames[face][2]) + 1) / 2;
}

static double floor_noting_ties(sampling *self, double x, double margin) {
    self->is_near_tie |= fabs(x - round(x)) < margin;
    return floor(x);
}

static double in_steps(sampling *self, double x) {
    return floor_noting_ties(self, x * STEPS + 0.5, 0.004) / STEPS;
}

static int64_t clamp(int64_t i, int64_t size) {
    return i < 0 ? 0 : i < size ? i : size - 1;
}

/* -1 on the border. */
static int64_t address(foil_address_mode mode, int64_t i, int64_t size) {
    const int64_t turned = (i % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case FOIL_ADDRESS_CLAMP_TO_EDGE: return clamp(i, size);
    case FOIL_ADDRESS_MIRROR_CLAMP_TO_EDGE: return clamp(i < 0 ? -1 - i : i, size);
    case FOIL_ADDRESS_REPEAT: return turned % size;
    case FOIL_ADDRESS_MIRRORED_REPEAT: return turned < size ? turned : 2 * size - 1 - turned;
    default: return i == clamp(i, size) ? i : -1;
    }
}

static model_colour border(const sampling *self, foil_address_mode mode) {
    const foil_border_color kind = mode == FOIL_ADDRESS_CLAMP_TO_BORDER
                                       ? self->sampler->border_color
                                       : FOIL_BORDER_TRANSPARENT_BLACK;
    const char *channels = self->texture->format->channels;
    model_colour colour;
    for (int i = 0; i < 3; i++)
        colour.channel[i] = kind == FOIL_BORDER_OPAQUE_WHITE && strchr(channels, "rgb"[i]);
    colour.channel[3] = kind != FOIL_BORDER_TRANSPARENT_BLACK || !strchr(channels, 'a');
    return colour;
}

static model_colour compared(const sampling *self, model_colour colour) {
    const double given = self->query->reference, depth = colour.channel[0];
    const bool outcomes[] = {false,         given < depth,  given == depth, given <= depth,
                             given > depth, given != depth, given >= depth, true};
    if (self->call & MODEL_COMPARES)
        colour.channel[0] = outcomes[self->sampler->compare];
    return colour;
}

static int64_t layer_of(const sampling *self) {
    return clamp(self->query->layer, self->texture->info->array_length);
}

/* A texel off the face is the one in the same direction. One off a corner is a mean. */
static model_colour cube_texel(const sampling *self, int64_t i, int64_t j) {
    const int64_t n = self->size[0];
    if (i != clamp(i, n) && j != clamp(j, n)) {
        const model_colour a = cube_texel(self, clamp(i, n), j),
                           b = cube_texel(self, i, clamp(j, n));
        model_colour mean = cube_texel(self, clamp(i, n), clamp(j, n));
        for (int c = 0; c < 4; c++)
            mean.channel[c] = (mean.channel[c] + a.channel[c] + b.channel[c]) / 3;
        return mean;
    }
    const double(*frame)[3] = frames[self->face];
    double direction[3];
    for (int c = 0; c < 3; c++)
        direction[c] = frame[0][c] * (double)(2 * i + 1 - n) +
                       frame[1][c] * (double)(2 * j + 1 - n) + frame[2][c] * (double)n;
    const int face = face_towards(direction);
    return compared(self, model_read(self->texture, self->level,
                                     (int64_t)(on_face(face, 0, direction) * (double)n),
                                     (int64_t)(on_face(face, 1, direction) * (double)n),
                                     6 * layer_of(self) + face));
}

static model_colour texel(const sampling *self, const int64_t *at) {
    if (self->is_cube)
        return cube_texel(self, at[0], at[1]);
    int64_t inside[3] = {0, 0, layer_of(self)};
    for (int axis = 0; axis < self->axes; axis++) {
        inside[axis] = address(self->sampler->address[axis], at[axis], self->size[axis]);
        if (inside[axis] < 0)
            return compared(self, border(self, self->sampler->address[axis]));
    }
    return compared(self, model_read(self->texture, self->level, inside[0], inside[1], inside[2]));
}

static void enter_level(sampling *self, int64_t level) {
    const foil_region all = foil_texture_level(self->texture->texture, level);
    self->level = level;
    memcpy(self->size, (int64_t[]){all.width, all.height, all.depth}, sizeof self->size);
}

static double in_texels(const sampling *self, int axis) {
    return self->point[axis] * (self->sampler->pixel_coordinates ? 1 : (double)self->size[axis]) +
           (self->call & MODEL_OFFSET ? self->query->offset[axis] : 0);
}

static double filter_weight(foil_filter filter, double distance) {
    const double d = fabs(distance);
    if (filter != FOIL_FILTER_BICUBIC)
        return fmax(1 - d, 0);
    return d < 1 ? (3 * d * d * d - 5 * d * d + 2) / 2
                 : (-d * d * d + 5 * d * d - 8 * d + 4) / 2 * (d < 2);
}

static void accumulate(const sampling *self, model_colour *sum, model_colour next, double weight) {
    for (int c = 0; c < 4; c++)
        sum->channel[c] = self->call & MODEL_MINIMUM   ? fmin(sum->channel[c], next.channel[c])
                          : self->call & MODEL_MAXIMUM ? fmax(sum->channel[c], next.channel[c])
                                                       : sum->channel[c] + weight * next.channel[c];
}

static void add_level(sampling *self, foil_filter filter, double share, model_colour *sum) {
    double centre[3] = {0};
    for (int axis = 0; axis < self->axes; axis++)
        centre[axis] = filter == FOIL_FILTER_NEAREST
                           ? floor_noting_ties(self, in_texels(self, axis), 1.0 / STEPS)
                           : in_steps(self, in_texels(self, axis) - 0.5);
    for (int n = 0; n < 1 << 2 * self->axes; n++) {
        int64_t at[3] = {0};
        double weight = share;
        for (int axis = 0; axis < self->axes; axis++) {
            at[axis] = (int64_t)floor(centre[axis]) + (n >> 2 * axis & 3) - 1;
            weight *= filter_weight(filter, (double)at[axis] - centre[axis]);
        }
        if (weight != 0)
            accumulate(self, sum, texel(self, at), weight);
    }
}

/* On a cube, by moving the direction a little. */
static double length_of(const sampling *self, const float *gradient) {
    const double small = 1e-7;
    double moved[3], squares = 0;
    for (int c = 0; c < 3; c++)
        moved[c] = self->query->point[c] + small * gradient[c];
    for (int axis = 0; axis < self->axes; axis++) {
        const double step = self->is_cube
                                ? (on_face(self->face, axis, moved) - self->point[axis]) / small
                                : gradient[axis];
        squares += pow(step * (double)self->size[axis], 2);
    }
    return sqrt(squares);
}

static double level_of_detail(sampling *self) {
    const model_query *query = self->query;
    double lod = self->call & MODEL_LOD ? query->lod : 0;
    if (self->call & MODEL_GRADIENTS)
        lod = log2(fmax(length_of(self, query->along_x), length_of(self, query->along_y)));
    lod = fmax(lod, self->call & MODEL_MIN_LOD ? query->min_lod : 0);
    if (self->sampler->clamps_lod)
        lod = fmin(fmax(lod, self->sampler->lod_min), self->sampler->lod_max);
    return in_steps(self, lod);
}

static model_colour filtered(sampling *self) {
    const foil_sampler_desc *sampler = self->sampler;
    const double lod = level_of_detail(self);
    const foil_filter filter = lod > 0 ? sampler->min_filter : sampler->mag_filter;
    double level = sampler->mip_filter ? fmin(lod, (double)self->texture->info->levels - 1) : 0;
    if (sampler->mip_filter == FOIL_MIP_NEAREST)
        level = floor_noting_ties(self, level + 0.5, 1.0 / STEPS);
    const double start = self->call & (MODEL_MINIMUM | MODEL_MAXIMUM) ? NAN : 0;
    model_colour sum = {{start, start, start, start}};
    for (int64_t i = (int64_t)level; i <= (int64_t)ceil(level); i++) {
        enter_level(self, i);
        add_level(self, filter, 1 - fabs((double)i - level), &sum);
    }
    return sum;
}

/* MSL 6.13: (-, +), (+, +), (+, -), (-, -). */
static model_colour gathered(sampling *self) {
    model_colour result;
    const int64_t i = (int64_t)floor_noting_ties(self, in_texels(self, 0) - 0.5, 1.0 / STEPS);
    const int64_t j = (int64_t)floor_noting_ties(self, in_texels(self, 1) - 0.5, 1.0 / STEPS);
    for (int n = 0; n < 4; n++)
        result.channel[n] = texel(self, (int64_t[]){i + (n == 1 || n == 2), j + (n < 2), 0})
                                .channel[self->call & MODEL_GATHERS_Z ? 2 : 0];
    return result;
}

bool model_sample(const model_texture *self, const foil_sampler_desc *sampler,
                  const model_query *query, unsigned call, model_colour *result) {
    const foil_texture_type type = self->info->type;
    const double point[3] = {query->point[0], query->point[1], query->point[2]};
    sampling state = {self,
                      sampler,
                      query,
                      call,
                      .axes = type == FOIL_TEXTURE_3D ? 3 : 1 + (type > FOIL_TEXTURE_1D_ARRAY),
                      .is_cube = type == FOIL_TEXTURE_CUBE || type == FOIL_TEXTURE_CUBE_ARRAY};
    state.face = face_towards(point);
    for (int axis = 0; axis < state.axes; axis++)
        state.point[axis] = state.is_cube ? on_face(state.face, axis, point) : point[axis];
    enter_level(&state, 0);
    *result = call & (MODEL_GATHERS_X | MODEL_GATHERS_Z) ? gathered(&state) : filtered(&state);
    return !state.is_near_tie;
}
