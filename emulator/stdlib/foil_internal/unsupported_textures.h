// Textures, samplers and pixel data types (MSL 2.7 to 2.10 and 6.13), declared only.
#pragma once
#include <foil_internal/unsupported.h>
#include <metal_compute>

namespace metal {

#define __FOIL_FEATURE "textures"

enum class [[option]] access { sample, read, write, read_write };
enum class [[option]] memory_coherence { threadgroup_coherence, device_coherence };
constexpr constant memory_coherence memory_coherence_threadgroup =
    memory_coherence::threadgroup_coherence;
constexpr constant memory_coherence memory_coherence_device = memory_coherence::device_coherence;
enum class [[option]] component { x, y, z, w };

enum class [[option]] coord { normalized, pixel };
#define __FOIL_ADDRESS(name)                                                                       \
    enum class [[option]] name {                                                                   \
        clamp_to_zero,                                                                             \
        clamp_to_edge,                                                                             \
        repeat,                                                                                    \
        mirrored_repeat,                                                                           \
        clamp_to_border                                                                            \
    };
__FOIL_ADDRESS(address)
__FOIL_ADDRESS(s_address)
__FOIL_ADDRESS(t_address)
__FOIL_ADDRESS(r_address)
enum class [[option]] filter { nearest, linear, bicubic };
enum class [[option]] mag_filter { nearest, linear, bicubic };
enum class [[option]] min_filter { nearest, linear, bicubic };
enum class [[option]] mip_filter { none, nearest, linear };
enum class [[option]] border_color { transparent_black, opaque_black, opaque_white };
enum class [[option]] reduction { weighted_average, minimum, maximum };
enum class [[option]] compare_func {
    none,
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    not_equal,
    always,
    never
};

__FOIL_OPTION(max_anisotropy)
__FOIL_OPTION(lod_clamp)
__FOIL_OPTION(bias)
__FOIL_OPTION(level)
__FOIL_OPTION(min_lod_clamp)
__FOIL_OPTION(gradient2d)
__FOIL_OPTION(gradient3d)
__FOIL_OPTION(gradientcube)

__FOIL_RESOURCE sampler{
    constexpr sampler() : __handle(){} template <class... A>
    constexpr explicit sampler(A...) : __handle(){} __FOIL_HANDLE
};

template <class T> struct sparse_color {
    __FOIL_METHOD(value, T)
    __FOIL_METHOD(resident, bool)
};

// `Texel` is what a read gives: four lanes of a colour, or one depth.
template <class T, class Texel> struct __texture {
    __FOIL_HANDLE
    __FOIL_METHOD(read, Texel)
    __FOIL_METHOD(write, void)
    __FOIL_METHOD(sample, Texel)
    __FOIL_METHOD(sample_compare, Texel)
    __FOIL_METHOD(gather, vec<T, 4>)
    __FOIL_METHOD(gather_compare, vec<T, 4>)
    __FOIL_METHOD(sparse_read, sparse_color<Texel>)
    __FOIL_METHOD(sparse_sample, sparse_color<Texel>)
    __FOIL_METHOD(sparse_sample_compare, sparse_color<Texel>)
    __FOIL_METHOD(sparse_gather, sparse_color<vec<T, 4>>)
    __FOIL_METHOD(sparse_gather_compare, sparse_color<vec<T, 4>>)
    __FOIL_METHOD(calculate_clamped_lod, float)
    __FOIL_METHOD(calculate_unclamped_lod, float)
    __FOIL_METHOD(get_width, uint)
    __FOIL_METHOD(get_height, uint)
    __FOIL_METHOD(get_depth, uint)
    __FOIL_METHOD(get_array_size, uint)
    __FOIL_METHOD(get_num_mip_levels, uint)
    __FOIL_METHOD(get_num_samples, uint)
    __FOIL_METHOD(fence, void)
    __FOIL_METHOD(atomic_load, vec<T, 4>)
    __FOIL_METHOD(atomic_store, void)
    __FOIL_METHOD(atomic_exchange, vec<T, 4>)
    __FOIL_METHOD(atomic_compare_exchange_weak, bool)
    __FOIL_METHOD(atomic_fetch_add, vec<T, 4>)
    __FOIL_METHOD(atomic_fetch_sub, vec<T, 4>)
    __FOIL_METHOD(atomic_fetch_min, vec<T, 4>)
    __FOIL_METHOD(atomic_fetch_max, vec<T, 4>)
    __FOIL_METHOD(atomic_fetch_and, vec<T, 4>)
    __FOIL_METHOD(atomic_fetch_or, vec<T, 4>)
    __FOIL_METHOD(atomic_fetch_xor, vec<T, 4>)
    __FOIL_METHOD(atomic_min, void)
    __FOIL_METHOD(atomic_max, void)

    // Braces deduce nothing, so the calls that commonly have them are spelled out.
    Texel read(vec<uint, 2>, uint = 0, uint = 0) const __FOIL_REFUSAL;
    void write(Texel, vec<uint, 2>, uint = 0, uint = 0) const __FOIL_REFUSAL;
    template <class... A> Texel sample(sampler, vec<float, 2>, A...) const __FOIL_REFUSAL;
};

#define __FOIL_TEXTURE(name, usual, ...)                                                           \
    template <class T, access = access::usual, memory_coherence = memory_coherence_threadgroup>    \
    __FOIL_RESOURCE name : __texture<T, __VA_ARGS__>{};
__FOIL_TEXTURE(texture1d, sample, vec<T, 4>)
__FOIL_TEXTURE(texture1d_array, sample, vec<T, 4>)
__FOIL_TEXTURE(texture2d, sample, vec<T, 4>)
__FOIL_TEXTURE(texture2d_array, sample, vec<T, 4>)
__FOIL_TEXTURE(texture2d_ms, read, vec<T, 4>)
__FOIL_TEXTURE(texture2d_ms_array, read, vec<T, 4>)
__FOIL_TEXTURE(texture3d, sample, vec<T, 4>)
__FOIL_TEXTURE(texturecube, sample, vec<T, 4>)
__FOIL_TEXTURE(texturecube_array, sample, vec<T, 4>)
__FOIL_TEXTURE(texture_buffer, read, vec<T, 4>)
__FOIL_TEXTURE(depth2d, sample, T)
__FOIL_TEXTURE(depth2d_array, sample, T)
__FOIL_TEXTURE(depth2d_ms, read, T)
__FOIL_TEXTURE(depth2d_ms_array, read, T)
__FOIL_TEXTURE(depthcube, sample, T)
__FOIL_TEXTURE(depthcube_array, sample, T)

__FOIL_FUNCTION(is_null_texture, bool)

#undef __FOIL_FEATURE
#define __FOIL_FEATURE "pixel data types"

#define __FOIL_PIXEL(name, storage)                                                                \
    template <class T> __FOIL_RESOURCE name {                                                      \
        name() = default;                                                                          \
        name(T) __FOIL_REFUSAL;                                                                    \
        operator T() const __FOIL_REFUSAL;                                                         \
        storage __bits;                                                                            \
    };
__FOIL_PIXEL(r8unorm, uchar)
__FOIL_PIXEL(r8snorm, uchar)
__FOIL_PIXEL(r16unorm, ushort)
__FOIL_PIXEL(r16snorm, ushort)
__FOIL_PIXEL(rg8unorm, packed_uchar2)
__FOIL_PIXEL(rg8snorm, packed_uchar2)
__FOIL_PIXEL(rg16unorm, packed_ushort2)
__FOIL_PIXEL(rg16snorm, packed_ushort2)
__FOIL_PIXEL(rgba8unorm, packed_uchar4)
__FOIL_PIXEL(srgba8unorm, packed_uchar4)
__FOIL_PIXEL(rgba8snorm, packed_uchar4)
__FOIL_PIXEL(rgba16unorm, packed_ushort4)
__FOIL_PIXEL(rgba16snorm, packed_ushort4)
__FOIL_PIXEL(rgb10a2, uint)
__FOIL_PIXEL(rg11b10f, uint)
__FOIL_PIXEL(rgb9e5, uint)

#undef __FOIL_FEATURE

} // namespace metal
