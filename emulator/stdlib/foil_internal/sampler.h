// Samplers, and the options of sampling (MSL 2.10 and 6.13.3).
#pragma once
#include <foil_internal/texels.h>

namespace metal {

enum class [[option]] coord { normalized, pixel };
#define __FOIL_ADDRESS(name)                                                                       \
    enum class [[option]] name {                                                                   \
        clamp_to_edge = __impl::EMU_ADDRESS_CLAMP_TO_EDGE,                                         \
        repeat = __impl::EMU_ADDRESS_REPEAT,                                                       \
        mirrored_repeat = __impl::EMU_ADDRESS_MIRRORED_REPEAT,                                     \
        clamp_to_zero = __impl::EMU_ADDRESS_CLAMP_TO_ZERO,                                         \
        clamp_to_border = __impl::EMU_ADDRESS_CLAMP_TO_BORDER,                                     \
    };
__FOIL_ADDRESS(address)
__FOIL_ADDRESS(s_address)
__FOIL_ADDRESS(t_address)
__FOIL_ADDRESS(r_address)
#undef __FOIL_ADDRESS

// These are in the order of texture_abi.h.
enum class [[option]] filter { nearest, linear, bicubic };
enum class [[option]] mag_filter { nearest, linear, bicubic };
enum class [[option]] min_filter { nearest, linear, bicubic };
enum class [[option]] mip_filter { none, nearest, linear };
enum class [[option]] border_color { transparent_black, opaque_black, opaque_white };
enum class [[option]] reduction { weighted_average, minimum, maximum };
enum class [[option]] compare_func {
    never,
    less,
    equal,
    less_equal,
    greater,
    not_equal,
    greater_equal,
    always,
    none
};

struct [[option]] max_anisotropy {
    constexpr max_anisotropy(int most) : value(most) {
    }
    int value;
};

struct [[option]] lod_clamp {
    constexpr lod_clamp(float least, float most) : min(least), max(most) {
    }
    float min, max;
};

#define __FOIL_LOD(name, member)                                                                   \
    struct [[option]] name {                                                                       \
        constexpr name(float given) : member(given) {                                              \
        }                                                                                          \
        float member;                                                                              \
    };
__FOIL_LOD(bias, value)
__FOIL_LOD(level, lod)
__FOIL_LOD(min_lod_clamp, lod)
#undef __FOIL_LOD

#define __FOIL_GRADIENT(name, Vector)                                                              \
    struct [[option]] name {                                                                       \
        constexpr name(Vector along_x, Vector along_y) : dPdx(along_x), dPdy(along_y) {            \
        }                                                                                          \
        Vector dPdx, dPdy;                                                                         \
    };
__FOIL_GRADIENT(gradient2d, float2)
__FOIL_GRADIENT(gradient3d, float3)
__FOIL_GRADIENT(gradientcube, float3)
#undef __FOIL_GRADIENT

} // namespace metal

namespace __impl {

constexpr ulong with_field(ulong s, uint first, uint bits, int value) {
    const ulong mask = ((1ul << bits) - 1) << first;
    return (s & ~mask) | (ulong(value) << first & mask);
}

constexpr int lod_steps(float lod, int least) {
    const float steps = lod < 16 ? lod * EMU_FILTER_ONE : EMU_SAMPLER_LOD_LIMIT;
    const int whole = steps > least ? int(steps + (steps < 0 ? -0.5f : 0.5f)) : least;
    return whole < EMU_SAMPLER_LOD_LIMIT ? whole : EMU_SAMPLER_LOD_LIMIT;
}

// A sampler with one more option. `address` and `filter` set several neighbouring fields.
#define __FOIL_SETTING(Option, field, bits, value)                                                 \
    constexpr ulong with(ulong s, metal::Option option) {                                          \
        return with_field(s, EMU_SAMPLER_##field, bits, value);                                    \
    }
__FOIL_SETTING(coord, PIXEL_COORDINATES, 1, int(option))
__FOIL_SETTING(address, S_ADDRESS, 9, int(option) * 0b001001001)
__FOIL_SETTING(s_address, S_ADDRESS, 3, int(option))
__FOIL_SETTING(t_address, T_ADDRESS, 3, int(option))
__FOIL_SETTING(r_address, R_ADDRESS, 3, int(option))
__FOIL_SETTING(filter, MAG_FILTER, 4, int(option) * 0b0101)
__FOIL_SETTING(mag_filter, MAG_FILTER, 2, int(option))
__FOIL_SETTING(min_filter, MIN_FILTER, 2, int(option))
__FOIL_SETTING(mip_filter, MIP_FILTER, 2, int(option))
__FOIL_SETTING(border_color, BORDER, 2, int(option))
__FOIL_SETTING(reduction, REDUCTION, 2, int(option))
__FOIL_SETTING(compare_func, COMPARE, 3, int(option))
__FOIL_SETTING(lod_clamp, LOD_MIN, 24, lod_steps(option.min, 0) | lod_steps(option.max, 0) << 12)
__FOIL_SETTING(bias, LOD_BIAS, 16, lod_steps(option.value, -EMU_SAMPLER_LOD_LIMIT - 1))
#undef __FOIL_SETTING

// Filtering is always isotropic.
constexpr ulong with(ulong s, metal::max_anisotropy) {
    return s;
}

} // namespace __impl

namespace metal {

struct [[option, resource]] sampler {
    constexpr sampler() = default;
    template <class... O, enable_if_t<(!__is_arithmetic(O) && ...), int> = 0,
              class = decltype((__impl::with(0, declval<O>()), ...))>
    constexpr sampler(O... options) {
        ((__state = __impl::with(__state, options)), ...);
    }

    [[handle]] ulong __state = 1ul << __impl::EMU_SAMPLER_EXISTS |
                               ulong(__impl::EMU_SAMPLER_LOD_LIMIT) << __impl::EMU_SAMPLER_LOD_MAX;
};

} // namespace metal
