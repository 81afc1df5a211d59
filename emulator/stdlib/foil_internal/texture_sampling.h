// Sampling and gathering, for every type of texture (MSL 2.10 and 6.13).
//
// A sample picks one or two levels from the level of detail. On each it turns the coordinates into
// a fixed-point position in texels, wraps the neighbours of that position by the address modes,
// and blends them. The sampler is nearly always a constant, so only its own path is left.
#pragma once
#include <foil_internal/texture_access.h>
#include <foil_internal/texture_cubes.h>
#include <metal_math>

// The IR's conversion, with no guard for what does not fit.
extern "C" int __foil_ir_to_signed(float);

namespace __impl {

// What a call asks for. For a cube, (x, y, z) is a direction.
struct lookup {
    float x, y, z;
    uint layer;
    int dx, dy, dz; // in texels
    float lod, min_lod;
    float reference; // of a comparison
};

// Joins the shape of a call that compares.
enum { COMPARES = EMU_SHAPE_DEPTH << 1 };

inline uint sampler_field(ulong s, uint first, uint bits) {
    return uint(s >> first) & low_bits(bits);
}

inline uint address_mode(ulong s, uint axis) {
    return sampler_field(s, EMU_SAMPLER_S_ADDRESS + 3 * axis, 3);
}

// Addressing

// From the texture's edge, in texels. It stays small enough for `modulo` and for fixed point.
inline float in_texels(ulong s, uint axis, float coordinate, int size) {
    const bool repeats = address_mode(s, axis) / 2 == EMU_ADDRESS_REPEAT / 2;
    const float near =
        repeats ? coordinate - 2.0f * __builtin_truncf(0.5f * coordinate) : coordinate;
    const bool is_pixel = sampler_field(s, EMU_SAMPLER_PIXEL_COORDINATES, 1);
    return confine(is_pixel ? coordinate : near * float(size), -65536.0f, 65536.0f);
}

// Whole steps of a filter from the centre of texel 0, or for `nearest` from its edge.
inline int position_on(ulong s, uint axis, uint filter, float coordinate, int offset, int size) {
    const float steps = in_texels(s, axis, coordinate, size) * float(EMU_FILTER_ONE);
    const float whole = filter == EMU_FILTER_NEAREST
                            ? __builtin_floorf(steps)
                            : __builtin_rintf(steps) - float(EMU_FILTER_ONE / 2);
    return __foil_ir_to_signed(whole) + offset * EMU_FILTER_ONE;
}

inline int modulo(int i, int size) {
    const float turns = __builtin_floorf((float(i) + 0.5f) * (1.0f / float(size)));
    return i - size * round_small(turns);
}

// The result is outside the texture only for the modes that have a border.
inline int wrap(uint mode, int i, int size) {
    if (mode >= EMU_ADDRESS_CLAMP_TO_ZERO)
        return i;
    if (mode == EMU_ADDRESS_REPEAT)
        return modulo(i, size);
    if (mode == EMU_ADDRESS_MIRRORED_REPEAT) {
        const int turned = modulo(i, 2 * size);
        return turned < size ? turned : 2 * size - 1 - turned;
    }
    const int above = i >= 0 ? i : mode == EMU_ADDRESS_CLAMP_TO_EDGE ? 0 : ~i;
    return above < size ? above : size - 1;
}

inline bool is_on_border(ulong s, uint axis, int i, int size) {
    return (address_mode(s, axis) >= EMU_ADDRESS_CLAMP_TO_ZERO) & (uint(i) >= uint(size));
}

// One level of one slice or volume, as a sample sees it.
struct image {
    ulong t, s;
    uint level, layer, face;
    int width, height, depth;
    float reference;
};

inline image image_of(ulong t, ulong s, uint level, uint layer, uint face, float reference) {
    return {t,
            s,
            level,
            layer,
            face,
            int(texture_size(t, EMU_TEXTURE_WIDTH, level)),
            int(texture_size(t, EMU_TEXTURE_HEIGHT, level)),
            int(texture_size(t, EMU_TEXTURE_DEPTH, level)),
            reference};
}

inline bool is_border(const thread image &in, uint shape, int i, int j, int k) {
    const uint axes = shape & EMU_SHAPE_AXES;
    return is_on_border(in.s, 0, i, in.width) | (axes > 1 && is_on_border(in.s, 1, j, in.height)) |
           (axes > 2 && is_on_border(in.s, 2, k, in.depth));
}

// A border gives only the channels that the format has.
inline void paint_border(ulong t, ulong s, bool is_outside, thread texel &colour) {
    const uint kind = sampler_field(s, EMU_SAMPLER_BORDER, 2);
    const uint widths = __foil_trait(t, EMU_TEXTURE_WIDTHS);
    const uint one = channel_of_one(__foil_trait(t, EMU_TEXTURE_FLAGS));
    const bool is_white = is_outside & (kind == EMU_BORDER_OPAQUE_WHITE);
    colour.x = is_white & ((widths & 0xff) != 0) ? one : colour.x;
    colour.y = is_white & ((widths & 0xff00) != 0) ? one : colour.y;
    colour.z = is_white & ((widths & 0xff0000) != 0) ? one : colour.z;
    colour.w = is_outside & (kind != EMU_BORDER_TRANSPARENT_BLACK) ? one : colour.w;
}

inline uint compare(ulong t, ulong s, float given, float depth) {
    const uint passing = sampler_field(s, EMU_SAMPLER_COMPARE, 3);
    const bool is_unorm = __foil_trait(t, EMU_TEXTURE_FLAGS) & EMU_TEXEL_UNORM;
    const float reference = is_unorm ? limit(given, 0.0f, 1.0f) : given;
    const bool passes = (bool(passing & EMU_COMPARE_LESS) & (reference < depth)) |
                        (bool(passing & EMU_COMPARE_EQUAL) & (reference == depth)) |
                        (bool(passing & EMU_COMPARE_GREATER) & (reference > depth));
    return passes ? __FOIL_BITS(1.0f) : 0;
}

// The texel at (i, j, k), which may be outside the image.
inline texel tap(const thread image &in, uint shape, int i, int j, int k) {
    const uint axes = shape & EMU_SHAPE_AXES;
    const ulong t = in.t, s = in.s;
    texel words = {};
    bool is_outside = false;
    if (shape & EMU_SHAPE_CUBE) {
        const cube_texel at = across_edge(in.face, i, j, in.width);
        words = load_texel(t, texel_index(t, shape, at.i, at.j, in.layer, at.face, in.level));
    } else {
        const uint index =
            texel_index(t, shape, wrap(address_mode(s, 0), i, in.width),
                        axes > 1 ? wrap(address_mode(s, 1), j, in.height) : 0,
                        axes > 2 ? wrap(address_mode(s, 2), k, in.depth) : in.layer, 0, in.level);
        is_outside = is_border(in, shape, i, j, k);
        if (!is_outside)
            words = load_texel(t, index);
    }
    texel colour = decode_for(t, words.x, words.y, words.z, words.w);
    paint_border(t, s, is_outside, colour);
    if (shape & COMPARES)
        colour.x = compare(t, s, in.reference, __FOIL_FLOAT(colour.x));
    return colour;
}

// Filters

inline uint blend_channel(uint reduction, uint first, uint second, float weight) {
    const float a = __FOIL_FLOAT(first), b = __FOIL_FLOAT(second);
    if (reduction == EMU_REDUCE_AVERAGE)
        return __FOIL_BITS(__builtin_fmaf(weight, b, (1.0f - weight) * a));
    return (reduction == EMU_REDUCE_MINIMUM ? b < a : b > a) ? second : first;
}

// A neighbour of no weight is never read, so that it cannot race, be uninitialised or bring in a
// NaN. The first texel stands in for it, and two halves of that are exact even if it is infinite.
inline int second_of(int position) {
    return (position + EMU_FILTER_ONE - 1) >> EMU_FILTER_BITS;
}

inline void blend(ulong s, thread texel &first, const thread texel &second, int position) {
    const int steps = position & (EMU_FILTER_ONE - 1);
    const float weight = steps == 0 ? 0.5f : float(steps) * (1.0f / EMU_FILTER_ONE);
    const uint reduction = sampler_field(s, EMU_SAMPLER_REDUCTION, 2);
    first.x = blend_channel(reduction, first.x, second.x, weight);
    first.y = blend_channel(reduction, first.y, second.y, weight);
    first.z = blend_channel(reduction, first.z, second.z, weight);
    first.w = blend_channel(reduction, first.w, second.w, weight);
}

// The texels at (i0, j0), (i1, j0), (i0, j1) and (i1, j1).
struct square {
    texel a, b, c, d;
};

inline uint mean_of(uint a, uint b, uint c) {
    return __FOIL_BITS((__FOIL_FLOAT(a) + __FOIL_FLOAT(b) + __FOIL_FLOAT(c)) / 3.0f);
}

inline void fill_corner(bool is_corner, thread texel &corner, texel a, texel b, texel c) {
    corner.x = is_corner ? mean_of(a.x, b.x, c.x) : corner.x;
    corner.y = is_corner ? mean_of(a.y, b.y, c.y) : corner.y;
    corner.z = is_corner ? mean_of(a.z, b.z, c.z) : corner.z;
    corner.w = is_corner ? mean_of(a.w, b.w, c.w) : corner.w;
}

// Only three texels meet at a cube's corner, and the fourth is their mean.
inline void fill_corners(const thread image &in, thread square &four, int i0, int i1, int j0,
                         int j1) {
    if (__foil_trait(in.t, EMU_TEXTURE_FLAGS) & (EMU_TEXEL_UINT | EMU_TEXEL_SINT))
        return;
    const bool left = i0 < 0, right = i1 >= in.width, top = j0 < 0, bottom = j1 >= in.width;
    if (!((left | right) & (top | bottom)))
        return;
    const square was = four;
    fill_corner(left & top, four.a, was.b, was.c, was.d);
    fill_corner(right & top, four.b, was.a, was.c, was.d);
    fill_corner(left & bottom, four.c, was.a, was.b, was.d);
    fill_corner(right & bottom, four.d, was.a, was.b, was.c);
}

// `colour` comes in as the first texel.
inline void filter_plane(const thread image &in, uint shape, thread texel &colour, int u, int v,
                         int k) {
    const int i0 = u >> EMU_FILTER_BITS, i1 = second_of(u);
    if ((shape & EMU_SHAPE_AXES) == 1) {
        blend(in.s, colour, tap(in, shape, i1, 0, 0), u);
        return;
    }
    const int j0 = v >> EMU_FILTER_BITS, j1 = second_of(v);
    square four = {colour, tap(in, shape, i1, j0, k), tap(in, shape, i0, j1, k),
                   tap(in, shape, i1, j1, k)};
    if (shape & EMU_SHAPE_CUBE)
        fill_corners(in, four, i0, i1, j0, j1);
    blend(in.s, four.a, four.b, u);
    blend(in.s, four.c, four.d, u);
    blend(in.s, four.a, four.c, v);
    colour = four.a;
}

// The Catmull-Rom spline, at a distance of at most two texels.
inline float cubic_weight(int steps) {
    const float d = __builtin_fabsf(float(steps) * (1.0f / EMU_FILTER_ONE));
    const float near = polynomial(d, 1.0f, 0.0f, -2.5f, 1.5f);
    const float far = polynomial(d, 2.0f, -4.0f, 2.5f, -0.5f);
    return d < 1.0f ? near : far;
}

inline texel filter_bicubic(const thread image &in, uint shape, int u, int v) {
    float r = 0, g = 0, b = 0, a = 0;
    for (int n = 0; n < 16; n++) {
        const int i = (u >> EMU_FILTER_BITS) + (n & 3) - 1;
        const int j = (v >> EMU_FILTER_BITS) + (n >> 2) - 1;
        const float weight =
            cubic_weight(i * EMU_FILTER_ONE - u) * cubic_weight(j * EMU_FILTER_ONE - v);
        if (weight == 0)
            continue;
        const texel next = tap(in, shape, i, j, 0);
        r = __builtin_fmaf(weight, __FOIL_FLOAT(next.x), r);
        g = __builtin_fmaf(weight, __FOIL_FLOAT(next.y), g);
        b = __builtin_fmaf(weight, __FOIL_FLOAT(next.z), b);
        a = __builtin_fmaf(weight, __FOIL_FLOAT(next.w), a);
    }
    return {__FOIL_BITS(r), __FOIL_BITS(g), __FOIL_BITS(b), __FOIL_BITS(a)};
}

inline texel filter_image(const thread image &in, uint shape, uint filter,
                          const thread lookup &at) {
    const uint axes = shape & EMU_SHAPE_AXES;
    int u = position_on(in.s, 0, filter, at.x, at.dx, in.width);
    int v = axes > 1 ? position_on(in.s, 1, filter, at.y, at.dy, in.height) : 0;
    const int w = axes > 2 ? position_on(in.s, 2, filter, at.z, at.dz, in.depth) : 0;
    if (shape & EMU_SHAPE_CUBE && filter == EMU_FILTER_NEAREST) {
        u -= int(u == in.width * EMU_FILTER_ONE);
        v -= int(v == in.width * EMU_FILTER_ONE);
    }
    if (axes == 2 && !(shape & EMU_SHAPE_CUBE) && filter == EMU_FILTER_BICUBIC)
        return filter_bicubic(in, shape, u, v);
    const int i = u >> EMU_FILTER_BITS, j = v >> EMU_FILTER_BITS, k = w >> EMU_FILTER_BITS;
    texel colour = tap(in, shape, i, j, k);
    if (filter == EMU_FILTER_NEAREST)
        return colour;
    filter_plane(in, shape, colour, u, v, k);
    if (axes == 3) {
        texel behind = tap(in, shape, i, j, second_of(w));
        filter_plane(in, shape, behind, u, v, second_of(w));
        blend(in.s, colour, behind, w);
    }
    return colour;
}

// Whole calls

// A cube has neither address modes nor pixel coordinates, and clamp_to_zero has no colour.
inline ulong sampler_for(uint shape, ulong s) {
    constexpr ulong addressing =
        ((1ul << EMU_SAMPLER_MAG_FILTER) - 1) | 1ul << EMU_SAMPLER_PIXEL_COORDINATES;
    if (shape & EMU_SHAPE_CUBE)
        return s & ~addressing;
    const bool has_colour = (address_mode(s, 0) == EMU_ADDRESS_CLAMP_TO_BORDER) |
                            (address_mode(s, 1) == EMU_ADDRESS_CLAMP_TO_BORDER) |
                            (address_mode(s, 2) == EMU_ADDRESS_CLAMP_TO_BORDER);
    return has_colour ? s : s & ~(3ul << EMU_SAMPLER_BORDER);
}

// Clamps the layer, and turns a direction into coordinates on the face that it returns.
inline uint settle(ulong t, uint shape, thread lookup &at) {
    if (shape & EMU_SHAPE_ARRAY) {
        const uint last = describe(t, EMU_TEXTURE_ARRAY_LENGTH) - 1;
        at.layer = at.layer < last ? at.layer : last;
    }
    if (!(shape & EMU_SHAPE_CUBE))
        return 0;
    const uint face = face_of(at.x, at.y, at.z);
    const on_face seen = onto_face(face, at.x, at.y, at.z);
    at.x = confine(__builtin_fmaf(seen.right / seen.out, 0.5f, 0.5f), 0.0f, 1.0f);
    at.y = confine(__builtin_fmaf(seen.down / seen.out, 0.5f, 0.5f), 0.0f, 1.0f);
    return face;
}

// In steps of a filter, with the sampler's bias and range.
inline int clamped_lod(ulong s, float lod, float min_lod) {
    const int bias = int(long(s) >> EMU_SAMPLER_LOD_BIAS);
    const int least = int(sampler_field(s, EMU_SAMPLER_LOD_MIN, 12));
    const int most = int(sampler_field(s, EMU_SAMPLER_LOD_MAX, 12));
    const float steps = confine(__builtin_fmaf(lod, EMU_FILTER_ONE, float(bias)),
                                confine(min_lod * EMU_FILTER_ONE, least, most), most);
    return round_small(steps);
}

inline texel texture_sample(ulong t, uint shape, ulong sampler, lookup at) {
    if (!__foil_trait(t, EMU_TEXTURE_EXISTS)) {
        report_outside(t, 0, 0, 0, 0, 0, __foil_load);
        return {};
    }
    const ulong s = sampler_for(shape, sampler);
    const uint face = settle(t, shape, at), flags = __foil_trait(t, EMU_TEXTURE_FLAGS);
    const bool can_filter = !(flags & (EMU_TEXEL_UINT | EMU_TEXEL_SINT));
    const int lod = clamped_lod(s, at.lod, at.min_lod);
    const uint asked = lod > 0 ? sampler_field(s, EMU_SAMPLER_MIN_FILTER, 2)
                               : sampler_field(s, EMU_SAMPLER_MAG_FILTER, 2);
    const uint filter = can_filter ? asked : EMU_FILTER_NEAREST;

    uint position = 0; // among the levels
    const uint mip_filter = sampler_field(s, EMU_SAMPLER_MIP_FILTER, 2);
    if (!can_filter && asked != EMU_FILTER_NEAREST)
        __foil_outside(__foil_find(t), EMU_CAUSE_FILTERED_INTEGERS, 0, 0, 0, 0, 0, __foil_load);
    if (flags & EMU_TEXEL_MIPMAPPED && mip_filter != EMU_MIP_NONE) {
        const uint last = (describe(t, EMU_TEXTURE_LEVELS) - 1) * EMU_FILTER_ONE;
        position = last < uint(lod) ? last : uint(lod);
        if (mip_filter == EMU_MIP_NEAREST || !can_filter)
            position = (position + EMU_FILTER_ONE / 2 - 1) & -EMU_FILTER_ONE;
    }
    // A loop, so that there is one copy of the filters.
    texel colour = {};
    for (uint second = 0;; second = 1) {
        const uint level = (position >> EMU_FILTER_BITS) + second;
        const texel next =
            filter_image(image_of(t, s, level, at.layer, face, at.reference), shape, filter, at);
        if (second)
            blend(s, colour, next, int(position));
        else
            colour = next;
        if (second | uint(position % EMU_FILTER_ONE == 0))
            break;
    }
    swizzle(t, colour);
    return colour;
}

inline uint gathered(ulong t, texel colour, uint component) {
    swizzle(t, colour);
    return word_at(32 * component, colour.x, colour.y, colour.z, colour.w);
}

// One component of the four texels that a linear filter would blend, from the lower left.
inline texel texture_gather(ulong t, uint shape, ulong sampler, lookup at, uint component) {
    if (!__foil_trait(t, EMU_TEXTURE_EXISTS)) {
        report_outside(t, 0, 0, 0, 0, 0, __foil_load);
        return {};
    }
    const uint face = settle(t, shape, at);
    const image in = image_of(t, sampler_for(shape, sampler), 0, at.layer, face, at.reference);
    const int i = position_on(in.s, 0, EMU_FILTER_LINEAR, at.x, at.dx, in.width) >> EMU_FILTER_BITS;
    const int j =
        position_on(in.s, 1, EMU_FILTER_LINEAR, at.y, at.dy, in.height) >> EMU_FILTER_BITS;
    square four = {tap(in, shape, i, j, 0), tap(in, shape, i + 1, j, 0),
                   tap(in, shape, i, j + 1, 0), tap(in, shape, i + 1, j + 1, 0)};
    if (shape & EMU_SHAPE_CUBE)
        fill_corners(in, four, i, i + 1, j, j + 1);
    return {gathered(t, four.c, component), gathered(t, four.d, component),
            gathered(t, four.b, component), gathered(t, four.a, component)};
}

// A read that obeys a sampler's address modes, and nothing else of it.
inline texel texture_fetch(ulong t, uint shape, ulong sampler, int x, int y, int z, uint face,
                           uint level) {
    const ulong s = sampler_for(0, sampler);
    const uint axes = shape & EMU_SHAPE_AXES;
    const image in = image_of(t, s, shape & EMU_SHAPE_MULTISAMPLE ? 0 : level, 0, 0, 0);
    if (!is_border(in, shape, x, y, z))
        return texture_read(t, shape, wrap(address_mode(s, 0), x, in.width),
                            axes > 1 ? wrap(address_mode(s, 1), y, in.height) : 0,
                            axes > 2 ? wrap(address_mode(s, 2), z, in.depth) : z, face, level);
    texel colour = decode_for(t, 0, 0, 0, 0);
    paint_border(t, s, true, colour);
    swizzle(t, colour);
    return colour;
}

// The square of a gradient's length in texels. For a cube, that is on the face that `at` points to.
inline float squared_step(ulong t, uint shape, ulong s, const thread lookup &at, float x, float y,
                          float z) {
    if (shape & EMU_SHAPE_CUBE) {
        const uint face = face_of(at.x, at.y, at.z);
        const on_face p = onto_face(face, at.x, at.y, at.z), d = onto_face(face, x, y, z);
        const float scale = 0.5f / (p.out * p.out);
        x = (d.right * p.out - p.right * d.out) * scale;
        y = (d.down * p.out - p.down * d.out) * scale;
        z = 0;
    }
    if (!sampler_field(sampler_for(shape, s), EMU_SAMPLER_PIXEL_COORDINATES, 1)) {
        x *= float(describe(t, EMU_TEXTURE_WIDTH));
        y *= float(describe(t, EMU_TEXTURE_HEIGHT));
        z *= float(describe(t, EMU_TEXTURE_DEPTH));
    }
    return x * x + y * y + z * z;
}

// The level of detail for two gradients. Filtering is isotropic, so the longer one decides.
inline float texture_lod(ulong t, uint shape, ulong s, const thread lookup &at, float x0, float y0,
                         float z0, float x1, float y1, float z1) {
    const float first = squared_step(t, shape, s, at, x0, y0, z0);
    const float second = squared_step(t, shape, s, at, x1, y1, z1);
    return 0.5f * metal::precise::log2(first > second ? first : second);
}

} // namespace __impl
