// Converts between a texel's bits and its four channels (MSL 8.7).
//
// One routine serves every format, driven by the words of texture_abi.h. Those are constants by
// the time that a kernel runs, so all but one format's few operations fold away. Nothing here
// branches on a texel's value once the library's short branches have become selects.
#pragma once
#include <foil_internal/math_base.h>
#include <metal_pack>

namespace __impl {

#include <foil_internal/texture_abi.h>

// Four channels, each the bits of a float or of a 32-bit integer. Or a texel as it is stored.
struct texel {
    uint x, y, z, w;
};

// Unlike `limit`, this gives `low` for a NaN.
inline float confine(float x, float low, float high) {
    const float above = x > low ? x : low;
    return above < high ? above : high;
}

inline uint low_bits(uint bits) {
    return ~0u >> (32 - bits);
}

inline uint channel_of_one(uint flags) {
    return flags & (EMU_TEXEL_UINT | EMU_TEXEL_SINT) ? 1 : __FOIL_BITS(1.0f);
}

// A correctly rounded quotient with no division, as the reciprocal is taken to twice the precision.
inline float normalise(int code, uint largest) {
    const float high = 1.0f / float(int(largest));
    const float low = __builtin_fmaf(-high, float(int(largest)), 1.0f) * high;
    return __builtin_fmaf(float(code), high, float(code) * low);
}

// To nearest even, for less than 2^22.
inline int round_small(float x) {
    return int(__FOIL_BITS(x + __FOIL_ROUNDER) - __FOIL_BITS(__FOIL_ROUNDER));
}

// t^2.4 is t^2 times a smooth function of t's fourth root. The error is below 2^-19 of the result.
inline float from_srgb(int code) {
    const float t = __builtin_fmaf(float(code - 255), 1.0f / (255 * 1.055f), 1.0f);
    const float root = __builtin_sqrtf(__builtin_sqrtf(t));
    const float curved = t * t *
                         polynomial(root - 1.0f, 1.0f, 1.5999913f, 0.4797547f, -0.066300592f,
                                    0.013150471f, -0.026280998f);
    const float straight = float(code) * (1.0f / (255 * 12.92f));
    return code <= 10 ? straight : curved;
}

inline uint from_half(uint bits) {
    return __FOIL_BITS(float(__builtin_bit_cast(half, ushort(bits))));
}

// A channel never straddles two words.
inline uint word_at(uint offset, uint a, uint b, uint c, uint d) {
    return offset & 64 ? (offset & 32 ? d : c) : (offset & 32 ? b : a);
}

inline uint decode_channel(uint flags, uint bits, uint offset, uint word, bool is_alpha) {
    if (bits == 0)
        return is_alpha ? channel_of_one(flags) : 0;
    const uint code = word >> offset % 32 & low_bits(bits);
    if (flags & EMU_TEXEL_SRGB && !is_alpha)
        return __FOIL_BITS(from_srgb(int(code)));
    if (flags & EMU_TEXEL_UNORM)
        return __FOIL_BITS(normalise(int(code), low_bits(bits)));
    if (flags & EMU_TEXEL_HALF)
        return from_half(code);
    if (flags & EMU_TEXEL_UFLOAT)
        return from_half(code << (15 - bits));
    if (flags & EMU_TEXEL_SHARED_EXPONENT)
        return __FOIL_BITS(float(int(code)) * __FOIL_FLOAT(((word >> 27) + 127 - 24) << 23));
    if (!(flags & (EMU_TEXEL_SINT | EMU_TEXEL_SNORM)))
        return code;
    const int extended = int(code << (32 - bits)) >> (32 - bits);
    if (flags & EMU_TEXEL_SINT)
        return uint(extended);
    const int largest = int(low_bits(bits - 1));
    return __FOIL_BITS(normalise(extended < -largest ? -largest : extended, uint(largest)));
}

inline texel decode(uint flags, uint widths, uint offsets, uint a, uint b, uint c, uint d) {
#define __FOIL_CHANNEL(shift)                                                                      \
    decode_channel(flags, widths >> shift & 255, offsets >> shift & 255,                           \
                   word_at(offsets >> shift, a, b, c, d), shift == 24)
    return {__FOIL_CHANNEL(0), __FOIL_CHANNEL(8), __FOIL_CHANNEL(16), __FOIL_CHANNEL(24)};
#undef __FOIL_CHANNEL
}

// Five bits of exponent above the fraction, and no sign. What is finite stays so.
inline uint to_small_float(float x, uint fraction) {
    const uint infinity = 31u << fraction, dropped = 23 - fraction;
    const float size = confine(x, 0.0f, 65536.0f);
    const uint rebiased = __FOIL_BITS(size) - ((127 - 15) << 23);
    const uint normal = (rebiased + low_bits(dropped - 1) + (rebiased >> dropped & 1)) >> dropped;
    const uint denormal = uint(round_small(size * __FOIL_FLOAT((127 + 14 + fraction) << 23)));
    const uint code = size < 0x1p-14f ? denormal : normal;
    const uint finite = code < infinity ? code : infinity - 1;
    const uint number = x == __FOIL_INFINITY ? infinity : finite;
    return x == x ? number : infinity | 1u << (fraction - 1);
}

// MSL 8.7.5
inline uint to_shared_exponent(float red, float green, float blue) {
    constexpr float largest = 511.0f / 512 * 65536;
    const float r = confine(red, 0, largest), g = confine(green, 0, largest),
                b = confine(blue, 0, largest);
    const float most = confine(confine(r, g, largest), b, largest);
    // Rounding the largest to nine bits may carry into its exponent.
    const uint rounded = (__FOIL_BITS(most) + (1u << 14)) >> 23;
    const uint exponent = rounded > 127 - 16 ? rounded - (127 - 16) : 0;
    const float scale = __FOIL_FLOAT((127 + 24 - exponent) << 23);
    return uint(r * scale + 0.5f) | uint(g * scale + 0.5f) << 9 | uint(b * scale + 0.5f) << 18 |
           exponent << 27;
}

inline uint encode_channel(uint flags, uint bits, uint value, bool is_alpha) {
    if (bits == 0)
        return 0;
    const float x = __FOIL_FLOAT(value);
    const uint all = low_bits(bits);
    const int largest = int(all >> 1);
    if (flags & EMU_TEXEL_SRGB && !is_alpha)
        return srgb::pack(confine(x, 0.0f, 1.0f), 0, 8);
    if (flags & EMU_TEXEL_UNORM)
        return uint(round_small(confine(x, 0.0f, 1.0f) * float(int(all))));
    if (flags & EMU_TEXEL_SNORM)
        return uint(round_small(confine(x == x ? x : 0.0f, -1.0f, 1.0f) * float(largest))) & all;
    if (flags & EMU_TEXEL_HALF)
        return __builtin_bit_cast(ushort, half(x));
    if (flags & EMU_TEXEL_UFLOAT)
        return to_small_float(x, bits - 5);
    if (flags & EMU_TEXEL_UINT)
        return value < all ? value : all;
    if (flags & EMU_TEXEL_SINT) {
        const int above = int(value) > ~largest ? int(value) : ~largest;
        return uint(above < largest ? above : largest) & all;
    }
    return value;
}

inline texel encode(uint flags, uint widths, uint offsets, texel colour) {
    if (flags & EMU_TEXEL_SHARED_EXPONENT)
        return {to_shared_exponent(__FOIL_FLOAT(colour.x), __FOIL_FLOAT(colour.y),
                                   __FOIL_FLOAT(colour.z))};
#define __FOIL_CHANNEL(shift, value)                                                               \
    encode_channel(flags, widths >> shift & 255, value, shift == 24) << (offsets >> shift & 31)
    const uint r = __FOIL_CHANNEL(0, colour.x), g = __FOIL_CHANNEL(8, colour.y),
               b = __FOIL_CHANNEL(16, colour.z), a = __FOIL_CHANNEL(24, colour.w);
#undef __FOIL_CHANNEL
#define __FOIL_WORD(n)                                                                             \
    ((offsets >> 5 & 3) == n ? r : 0) | ((offsets >> 13 & 3) == n ? g : 0) |                       \
        ((offsets >> 21 & 3) == n ? b : 0) | ((offsets >> 29 & 3) == n ? a : 0)
    return {__FOIL_WORD(0), __FOIL_WORD(1), __FOIL_WORD(2), __FOIL_WORD(3)};
#undef __FOIL_WORD
}

// Between channels and the element types of MSL.
template <class T> inline T from_channel(uint bits) {
    if constexpr (__is_floating_point(T))
        return T(__FOIL_FLOAT(bits));
    else
        return T(bits);
}

template <class T> inline uint to_channel(T value) {
    if constexpr (__is_floating_point(T))
        return __FOIL_BITS(float(value));
    else
        return uint(value);
}

} // namespace __impl
