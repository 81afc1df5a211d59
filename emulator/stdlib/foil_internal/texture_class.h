// The members of every texture type (MSL 6.13), as one template over the shapes of texture_abi.h.
// They only sort their arguments out for texture_access.h and texture_sampling.h.
#pragma once
#include <foil_internal/sampler.h>
#include <foil_internal/texture_sampling.h>
#include <foil_internal/unsupported_graphics.h>
#include <foil_internal/word.h>
#include <metal_compute>

namespace metal {

enum class [[option]] access { sample, read, write, read_write };
enum class [[option]] component { x, y, z, w };

// No texture is sparse, so every texel is resident.
template <class T> struct [[option]] sparse_color {
    constexpr sparse_color(T value, bool resident) : __value(value), __resident(resident) {
    }
    constexpr T value() const {
        return __value;
    }
    constexpr bool resident() const {
        return __resident;
    }
    T __value;
    bool __resident;
};

template <class T, int W, int H> struct [[option]] block_color {
    template <int X, int Y> constexpr T value() const {
        static_assert(X >= 0 && X < W && Y >= 0 && Y < H, "the pixel is outside the block");
        return X + Y ? __second : __first;
    }
    T __first, __second;
};

template <class T, int W, int H> struct [[option]] sparse_block_color : block_color<T, W, H> {
    template <int X, int Y> constexpr bool resident() const {
        return true;
    }
};

} // namespace metal

// Users' calls search this namespace for a texture argument, so its functions have reserved names.
namespace __textures {

using namespace __impl;
using metal::conditional_t;

// Stands for an argument that a shape does not take.
struct absent {};

template <class T, int N> using lanes = conditional_t<N == 1, T, vec<T, N == 1 ? 2 : N>>;

// Lane I of a coordinate or an offset, or 0 if it has none.
template <int I, class T> inline T __lane(T x) {
    return I == 0 ? x : T(0);
}
template <int I> inline int __lane(absent) {
    return 0;
}
template <int I, class T, int N> inline T __lane(vec<T, N> v) {
    if constexpr (I >= N)
        return 0;
    else if constexpr (I == 2)
        return v.z;
    else
        return I ? v.y : v.x;
}

// Whole coordinates, which may be given in 32 bits or in 16.
template <int N> struct coordinates {
    template <class V, enable_if_t<__is_convertible(V, lanes<uint, N>), int> = 0>
    coordinates(V given) {
        const lanes<uint, N> v = given;
        x = __lane<0>(v), y = __lane<1>(v), z = __lane<2>(v);
    }
    template <class V, enable_if_t<!__is_convertible(V, lanes<uint, N>) &&
                                       __is_convertible(V, lanes<ushort, N>),
                                   int> = 0>
    coordinates(V given) {
        const lanes<ushort, N> v = given;
        x = __lane<0>(v), y = __lane<1>(v), z = __lane<2>(v);
    }
    template <class... S, enable_if_t<(N > 1) && sizeof...(S) == N, int> = 0>
    coordinates(S... given) : coordinates(vec<uint, N>(given...)) {
    }
    uint x, y, z;
};

struct texel_place {
    uint x, y, z, face;
};

// After the coordinates come a cube's face, and then an array's element.
template <uint Shape>
inline texel_place __place(uint x, uint y, uint z, uint first = 0, uint second = 0) {
    if constexpr (Shape & EMU_SHAPE_CUBE)
        return {x, y, second, first};
    else
        return {x, y, Shape & EMU_SHAPE_ARRAY ? first : z, 0};
}

inline uint __layer_of(uint layer = 0) {
    return layer;
}

constexpr bool __has_mipmaps(uint shape) {
    return (shape & EMU_SHAPE_AXES) > 1 && !(shape & EMU_SHAPE_MULTISAMPLE);
}
constexpr bool __has_offsets(uint shape) {
    return __has_mipmaps(shape) && !(shape & EMU_SHAPE_CUBE);
}

template <class...> struct type_list {};
template <int N>
using indices = conditional_t<N == 0, type_list<>,
                              conditional_t<N == 1, type_list<uint>, type_list<uint, uint>>>;

template <class T, metal::access Access, uint Shape,
          class = indices<bool(Shape &EMU_SHAPE_CUBE) + bool(Shape &EMU_SHAPE_ARRAY)>,
          class = indices<bool(Shape &EMU_SHAPE_ARRAY)>>
struct texture;

// Makes a member exist only for the shapes `S` that meet a condition.
#define __FOIL_FOR(...) template <uint S = Shape, enable_if_t<bool(__VA_ARGS__), int> = 0>

// `Index` is what follows whole coordinates, and `Layer` what follows those of a sample.
template <class T, metal::access Access, uint Shape, class... Index, class... Layer>
struct texture<T, Access, Shape, type_list<Index...>, type_list<Layer...>> {
    static_assert(__is_same(T, float) || __is_same(T, half) ||
                      (!(Shape & EMU_SHAPE_DEPTH) &&
                       (__is_same(T, int) || __is_same(T, uint) || __is_same(T, short) ||
                        __is_same(T, ushort) || __is_same(T, ulong))),
                  "a texture holds half, float, short, ushort, int, uint or ulong, and a depth "
                  "texture float (MSL 2.9)");

    [[handle(Shape, int(Access))]] device T *__texels = nullptr;

  private:
    using access = metal::access;
    using sampler = metal::sampler;
    enum { AXES = Shape & EMU_SHAPE_AXES, IS_DEPTH = bool(Shape & EMU_SHAPE_DEPTH) };
    using colour = vec<T, 4>;
    using result = conditional_t<IS_DEPTH, T, colour>;
    using whole = coordinates<AXES>;
    using signed_whole = lanes<int, AXES>;
    using point = lanes<float, Shape & EMU_SHAPE_CUBE ? 3 : AXES>;
    using offset = conditional_t<__has_offsets(Shape), signed_whole, absent>;
    using component = conditional_t<IS_DEPTH, absent, metal::component>;
    using gradient = conditional_t<bool(Shape &EMU_SHAPE_CUBE), metal::gradientcube,
                                   conditional_t<AXES == 3, metal::gradient3d, metal::gradient2d>>;

    template <class O>
    using if_clampable =
        enable_if_t<__has_mipmaps(Shape) && (is_same_v<O, metal::bias> || is_same_v<O, gradient>),
                    int>;
    template <class O>
    using if_option =
        enable_if_t<__has_mipmaps(Shape) &&
                        (is_same_v<O, metal::bias> || is_same_v<O, gradient> ||
                         is_same_v<O, metal::level> || is_same_v<O, metal::min_lod_clamp>),
                    int>;

    // A ulong is the two channels of an rg32uint texel.
    static colour to_colour(texel bits) {
        if constexpr (sizeof(T) == 8)
            return colour(bits.x | ulong(bits.y) << 32, 0, 0, 1);
        else
            return colour(from_channel<T>(bits.x), from_channel<T>(bits.y), from_channel<T>(bits.z),
                          from_channel<T>(bits.w));
    }
    static result to_result(texel bits) {
        if constexpr (IS_DEPTH)
            return from_channel<T>(bits.x);
        else
            return to_colour(bits);
    }
    static texel to_texel(colour c) {
        if constexpr (sizeof(T) == 8)
            return {uint(c.x), uint(c.x >> 32)};
        else
            return {to_channel(c.x), to_channel(c.y), to_channel(c.z), to_channel(c.w)};
    }

    static texel_place at(whole c, Index... index) {
        return __place<Shape>(c.x, c.y, c.z, index...);
    }
    template <class Offset> static texel_place at(signed_whole c, Offset by, Index... index) {
        return __place<Shape>(__lane<0>(c) + __lane<0>(by), __lane<1>(c) + __lane<1>(by),
                              __lane<2>(c) + __lane<2>(by), index...);
    }

    result read_at(texel_place p, uint level) const {
        static_assert(Access != access::write, "a texture with access::write cannot be read");
        return to_result(texture_read(ulong(__texels), Shape, p.x, p.y, p.z, p.face, level));
    }
    result fetch_at(sampler s, texel_place p, uint level) const {
        static_assert(Access != access::write, "a texture with access::write cannot be read");
        static_assert(Shape && __METAL_VERSION__ >= 410, "a read with a sampler needs Metal 4.1");
        return to_result(
            texture_fetch(ulong(__texels), Shape, s.__state, p.x, p.y, p.z, p.face, level));
    }
    void write_at(colour c, texel_place p, uint level) const {
        static_assert(Access == access::write || Access == access::read_write,
                      "writing a texture needs access::write or access::read_write");
        static_assert(!(Shape & (EMU_SHAPE_DEPTH | EMU_SHAPE_MULTISAMPLE)),
                      "a depth or multisample texture cannot be written");
        texture_write(ulong(__texels), Shape, p.x, p.y, p.z, p.face, level, to_texel(c));
    }

    static lookup look(point p, offset by, Layer... layer) {
        static_assert(Access == access::sample && sizeof(T) < 8 &&
                          !(Shape & (EMU_SHAPE_MULTISAMPLE | EMU_SHAPE_BUFFER)),
                      "only a texture with access::sample can be sampled or gathered");
        return {__lane<0>(p),  __lane<1>(p),  __lane<2>(p), __layer_of(layer...),
                __lane<0>(by), __lane<1>(by), __lane<2>(by)};
    }
    void apply(thread lookup &l, sampler, metal::level option) const {
        l.lod = option.lod;
    }
    void apply(thread lookup &l, sampler, metal::bias option) const {
        l.lod = option.value;
    }
    void apply(thread lookup &l, sampler, metal::min_lod_clamp option) const {
        l.min_lod = option.lod;
    }
    void apply(thread lookup &l, sampler s, gradient g) const {
        l.lod = texture_lod(ulong(__texels), Shape, s.__state, l, g.dPdx.x, g.dPdx.y,
                            __lane<2>(g.dPdx), g.dPdy.x, g.dPdy.y, __lane<2>(g.dPdy));
    }
    template <class... O> result sample_at(sampler s, lookup l, O... options) const {
        (apply(l, s, options), ...);
        return to_result(texture_sample(ulong(__texels), Shape, s.__state, l));
    }
    template <class... O> T compare_at(sampler s, lookup l, float reference, O... options) const {
        static_assert(IS_DEPTH, "only a depth texture can be compared");
        (apply(l, s, options), ...);
        l.reference = reference;
        return from_channel<T>(texture_sample(ulong(__texels), Shape | COMPARES, s.__state, l).x);
    }
    colour gather_at(sampler s, lookup l, component c) const {
        return to_colour(texture_gather(ulong(__texels), Shape, s.__state, l, uint(__lane<0>(c))));
    }

    template <int W, int H, class Offset>
    metal::block_color<result, W, H> block_at(sampler s, signed_whole c, Offset by, uint level,
                                              Index... index) const {
        static_assert(AXES < 3 && !(Shape & EMU_SHAPE_MULTISAMPLE) &&
                          ((W == 2 && H == 1) || (W == 1 && H == 2 && AXES == 2)),
                      "this texture has no block of that size (MSL 6.13)");
        const texel_place p = at(c, by, index...);
        return {fetch_at(s, p, level), fetch_at(s, {p.x + W - 1, p.y + H - 1, p.z, p.face}, level)};
    }

    template <__foil_operator Op, int Size = 4>
    colour atomic_at(texel_place p, T operand = 0, T expected = 0) const {
        static_assert(Access == access::read_write, "texture atomics need access::read_write");
        static_assert(__is_integral(T) && sizeof(T) == Size,
                      "atomic_min and atomic_max need a texture of ulong, and the other atomics "
                      "one of int or uint");
        static_assert(__METAL_VERSION__ >= (Shape & EMU_SHAPE_CUBE ? 400 : 310),
                      "texture atomics need Metal 3.1, or 4.0 for cubes");
        constexpr __foil_number number = number_of<T>();
        using bits = conditional_t<Size == 8, ulong, uint>;
        return colour(T(texture_atomic(ulong(__texels), Shape, p.x, p.y, p.z, p.face, Size, Op,
                                       number, bits(operand), bits(expected))),
                      0, 0, 1);
    }
    bool exchange_at(texel_place p, thread colour *expected, colour desired) const {
        const T wanted = expected->x;
        expected->x = atomic_at<__foil_compare_exchange>(p, desired.x, wanted).x;
        return expected->x == wanted;
    }

  public:
    // Sizes

    __FOIL_FOR(!(S & (EMU_SHAPE_MULTISAMPLE | EMU_SHAPE_BUFFER)))
    uint get_width(uint lod) const {
        return texture_size(ulong(__texels), EMU_TEXTURE_WIDTH, lod);
    }
    uint get_width() const {
        return describe(ulong(__texels), EMU_TEXTURE_WIDTH);
    }
    __FOIL_FOR((S & EMU_SHAPE_AXES) > 1) uint get_height(uint lod = 0) const {
        return texture_size(ulong(__texels), EMU_TEXTURE_HEIGHT, lod);
    }
    __FOIL_FOR((S & EMU_SHAPE_AXES) > 2) uint get_depth(uint lod = 0) const {
        return texture_size(ulong(__texels), EMU_TEXTURE_DEPTH, lod);
    }
    __FOIL_FOR(S &EMU_SHAPE_ARRAY) uint get_array_size() const {
        return describe(ulong(__texels), EMU_TEXTURE_ARRAY_LENGTH);
    }
    __FOIL_FOR(S &EMU_SHAPE_MULTISAMPLE) uint get_num_samples() const {
        return describe(ulong(__texels), EMU_TEXTURE_SAMPLES);
    }
    // MSL 6.13.1 has 0 for one axis.
    __FOIL_FOR(!(S & (EMU_SHAPE_MULTISAMPLE | EMU_SHAPE_BUFFER)))
    uint get_num_mip_levels() const {
        return AXES == 1 ? 0 : describe(ulong(__texels), EMU_TEXTURE_LEVELS);
    }

    // Reading and writing

    __FOIL_FOR(!(S & EMU_SHAPE_MULTISAMPLE)) result read(whole c, Index... index) const {
        return read_at(at(c, index...), 0);
    }
    __FOIL_FOR(!(S & EMU_SHAPE_BUFFER))
    result read(whole c, Index... index, uint lod_or_sample) const {
        return read_at(at(c, index...), lod_or_sample);
    }
    __FOIL_FOR(__has_offsets(S))
    result read(sampler s, signed_whole c, Index... index, offset by = {}, uint lod = 0) const {
        return fetch_at(s, at(c, by, index...), lod);
    }
    __FOIL_FOR(!__has_offsets(S))
    result read(sampler s, signed_whole c, Index... index, uint lod_or_sample = 0) const {
        return fetch_at(s, at(c, absent(), index...), lod_or_sample);
    }
    template <int W, int H, uint S = Shape, enable_if_t<__has_offsets(S), int> = 0>
    metal::block_color<result, W, H> block_read(sampler s, signed_whole c, Index... index,
                                                offset by = {}, uint lod = 0) const {
        return block_at<W, H>(s, c, by, lod, index...);
    }
    template <int W, int H, uint S = Shape, enable_if_t<!__has_offsets(S), int> = 0>
    metal::block_color<result, W, H> block_read(sampler s, signed_whole c, Index... index,
                                                uint lod = 0) const {
        return block_at<W, H>(s, c, absent(), lod, index...);
    }

    void write(colour value, whole c, Index... index) const {
        write_at(value, at(c, index...), 0);
    }
    __FOIL_FOR(!(S & EMU_SHAPE_BUFFER))
    void write(colour value, whole c, Index... index, uint lod) const {
        write_at(value, at(c, index...), lod);
    }

    // A thread always sees its own writes here, so this only tells `race`.
    void fence() const {
        static_assert(Access == access::read_write, "'fence' needs access::read_write");
        __foil_fence(uint(metal::mem_flags::mem_texture), __foil_thread_scope);
    }

    // Sampling

    result sample(sampler s, point p, Layer... layer, offset by = {}) const {
        return sample_at(s, look(p, by, layer...));
    }
    template <class O, if_option<O> = 0>
    result sample(sampler s, point p, Layer... layer, O option, offset by = {}) const {
        return sample_at(s, look(p, by, layer...), option);
    }
    template <class O, class C, if_clampable<O> = 0,
              enable_if_t<is_same_v<C, metal::min_lod_clamp>, int> = 0>
    result sample(sampler s, point p, Layer... layer, O option, C least, offset by = {}) const {
        return sample_at(s, look(p, by, layer...), option, least);
    }

    T sample_compare(sampler s, point p, Layer... layer, float reference, offset by = {}) const {
        return compare_at(s, look(p, by, layer...), reference);
    }
    template <class O, if_option<O> = 0>
    T sample_compare(sampler s, point p, Layer... layer, float reference, O option,
                     offset by = {}) const {
        return compare_at(s, look(p, by, layer...), reference, option);
    }
    template <class O, class C, if_clampable<O> = 0,
              enable_if_t<is_same_v<C, metal::min_lod_clamp>, int> = 0>
    T sample_compare(sampler s, point p, Layer... layer, float reference, O option, C least,
                     offset by = {}) const {
        return compare_at(s, look(p, by, layer...), reference, option, least);
    }

    __FOIL_FOR(__has_offsets(S) && (S & EMU_SHAPE_AXES) == 2)
    colour gather(sampler s, point p, Layer... layer, offset by = {}, component c = {}) const {
        return gather_at(s, look(p, by, layer...), c);
    }
    __FOIL_FOR(S &EMU_SHAPE_CUBE)
    colour gather(sampler s, point p, Layer... layer, component c = {}) const {
        return gather_at(s, look(p, {}, layer...), c);
    }
    colour gather_compare(sampler s, point p, Layer... layer, float reference,
                          offset by = {}) const {
        static_assert(IS_DEPTH, "only a depth texture can be compared");
        lookup l = look(p, by, layer...);
        l.reference = reference;
        return to_colour(texture_gather(ulong(__texels), Shape | COMPARES, s.__state, l, 0));
    }

#define __FOIL_SPARSE(name)                                                                        \
    template <class... A> auto sparse_##name(A... a) const {                                       \
        return metal::sparse_color<decltype(name(a...))>(name(a...), true);                        \
    }
    __FOIL_SPARSE(read)
    __FOIL_SPARSE(sample)
    __FOIL_SPARSE(sample_compare)
    __FOIL_SPARSE(gather)
    __FOIL_SPARSE(gather_compare)
#undef __FOIL_SPARSE
    template <int W, int H, class... A>
    metal::sparse_block_color<result, W, H> sparse_block_read(A... a) const {
        return {block_read<W, H>(a...)};
    }

    // Atomics. Each has a second form with an offset.

#define __FOIL_ATOMIC(name, Result, op, size)                                                      \
    Result atomic_##name(whole c, Index... index, colour operand) const {                          \
        return Result(atomic_at<__foil_##op, size>(at(c, index...), operand.x));                   \
    }                                                                                              \
    __FOIL_FOR(__has_offsets(S))                                                                   \
    Result atomic_##name(signed_whole c, Index... index, offset by, colour operand) const {        \
        return Result(atomic_at<__foil_##op, size>(at(c, by, index...), operand.x));               \
    }
    __FOIL_ATOMIC(exchange, colour, exchange, 4)
    __FOIL_ATOMIC(fetch_add, colour, add, 4)
    __FOIL_ATOMIC(fetch_sub, colour, subtract, 4)
    __FOIL_ATOMIC(fetch_min, colour, min, 4)
    __FOIL_ATOMIC(fetch_max, colour, max, 4)
    __FOIL_ATOMIC(fetch_and, colour, and, 4)
    __FOIL_ATOMIC(fetch_or, colour, or, 4)
    __FOIL_ATOMIC(fetch_xor, colour, xor, 4)
    __FOIL_ATOMIC(min, void, min, 8)
    __FOIL_ATOMIC(max, void, max, 8)
#undef __FOIL_ATOMIC

    colour atomic_load(whole c, Index... index) const {
        return atomic_at<__foil_load>(at(c, index...));
    }
    __FOIL_FOR(__has_offsets(S))
    colour atomic_load(signed_whole c, Index... index, offset by) const {
        return atomic_at<__foil_load>(at(c, by, index...));
    }
    void atomic_store(colour value, whole c, Index... index) const {
        atomic_at<__foil_store>(at(c, index...), value.x);
    }
    __FOIL_FOR(__has_offsets(S))
    void atomic_store(colour value, signed_whole c, Index... index, offset by) const {
        atomic_at<__foil_store>(at(c, by, index...), value.x);
    }
    bool atomic_compare_exchange_weak(whole c, Index... index, thread colour *expected,
                                      colour desired) const {
        return exchange_at(at(c, index...), expected, desired);
    }
    __FOIL_FOR(__has_offsets(S))
    bool atomic_compare_exchange_weak(signed_whole c, Index... index, offset by,
                                      thread colour *expected, colour desired) const {
        return exchange_at(at(c, by, index...), expected, desired);
    }

#define __FOIL_FEATURE "fragment functions"
    __FOIL_METHOD(calculate_clamped_lod, float)
    __FOIL_METHOD(calculate_unclamped_lod, float)
#undef __FOIL_FEATURE
#define __FOIL_FEATURE "imageblocks"
    template <class E, class Layout, class... A>
    void write(metal::imageblock_slice<E, Layout>, A...) const __FOIL_REFUSAL;
#undef __FOIL_FEATURE
};

#undef __FOIL_FOR

} // namespace __textures
