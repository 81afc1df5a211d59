/* Follows scalars.cl in a tuned program: the same types and operations, for 32 lanes at once.
 * A lane's truth is all of its bits; a mask has one bit for each lane. */

typedef s32 VECTOR(32) vu1;
typedef u8 VECTOR(32) vu8;
typedef u16 VECTOR(32) vu16;
typedef u32 VECTOR(32) vu32;
typedef u64 VECTOR(32) vu64;
typedef s8 VECTOR(32) vs8;
typedef s16 VECTOR(32) vs16;
typedef s32 VECTOR(32) vs32;
typedef s64 VECTOR(32) vs64;
typedef f32 VECTOR(32) vf32;
typedef f64 VECTOR(32) vf64;

/* C passes a vector by value only if it fits a register, so intrinsics take it in such pieces. */
#define IN1(on, f, at, ...) on(f, at, __VA_ARGS__)
#define IN2(on, f, at, ...) IN1(on, f, at.lo, __VA_ARGS__), IN1(on, f, at.hi, __VA_ARGS__)
#define IN4(on, f, at, ...) IN2(on, f, at.lo, __VA_ARGS__), IN2(on, f, at.hi, __VA_ARGS__)
#define IN8(on, f, at, ...) IN4(on, f, at.lo, __VA_ARGS__), IN4(on, f, at.hi, __VA_ARGS__)
#define IN16(on, f, at, ...) IN8(on, f, at.lo, __VA_ARGS__), IN8(on, f, at.hi, __VA_ARGS__)
#define ON_ONE(f, at, x) f(x at)
#define ON_THREE(f, at, x, y, z) f(x at, y at, z at)
#define ON_COUNT(f, at, x) f(x at, false)

#define UNARY(name, type, in) INLINE v##type name##_v##type(v##type x) { return (v##type)(in(ON_ONE, name##_p##type, , x)); }
#define COUNT(name, type, in) INLINE v##type name##_v##type(v##type x, bool unused) { return (v##type)(in(ON_COUNT, name##_p##type, , x)); }

#define VECTOR_FLOATS(type, length, in)                                                            \
    typedef type VECTOR(length) p##type;                                                           \
    FLOAT_INTRINSICS(p##type, "v" #length #type);                                                  \
    UNARY(sqrt, type, in) UNARY(floor, type, in) UNARY(ceil, type, in)                             \
    UNARY(trunc, type, in) UNARY(rint, type, in)                                                   \
    INLINE v##type fma_v##type(v##type x, v##type y, v##type z) {                                  \
        return (v##type)(in(ON_THREE, fma_p##type, , x, y, z));                                    \
    }

#define VECTOR_BITS(bits, length, in)                                                              \
    typedef u##bits VECTOR(length) pu##bits;                                                       \
    BIT_INTRINSICS(pu##bits, "v" #length "i" #bits);                                               \
    COUNT(clz, u##bits, in) COUNT(ctz, u##bits, in)                                                \
    UNARY(popcount, u##bits, in) UNARY(reverse, u##bits, in)

#if defined __AVX512F__
VECTOR_FLOATS(f32, 16, IN2)
VECTOR_FLOATS(f64, 8, IN4)
#elif defined __AVX__
VECTOR_FLOATS(f32, 8, IN4)
VECTOR_FLOATS(f64, 4, IN8)
#else
VECTOR_FLOATS(f32, 4, IN8)
VECTOR_FLOATS(f64, 2, IN16)
#endif
VECTOR_BITS(8, 16, IN2)
VECTOR_BITS(16, 8, IN4)
VECTOR_BITS(32, 4, IN8)
VECTOR_BITS(64, 2, IN16)

#define EIGHT(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
#define LANE_NUMBERS ((vu32)(EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)))
#define JOIN16(a, b) __builtin_shufflevector(a, b, EIGHT(0), EIGHT(8))
#define JOIN32(a, b) __builtin_shufflevector(a, b, EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24))
#define BY_EIGHTS(f, x) JOIN32(JOIN16(f(x.lo.lo), f(x.lo.hi)), JOIN16(f(x.hi.lo), f(x.hi.hi)))

typedef s8 VECTOR(64) line8;
typedef s16 VECTOR(32) line16;
typedef s32 VECTOR(16) line32;
typedef s64 VECTOR(8) line64;

#if defined __AVX512DQ__ && defined __AVX512BW__

typedef f32 VECTOR(16) sixteen_floats;
typedef s16 VECTOR(16) sixteen_halves;

INLINE u32 mask_of(vu1 x) { return __builtin_ia32_cvtw2mask512(CONVERT(vs16, x)); }
INLINE vu1 lanes_of(u32 mask) { return CONVERT(vu1, AS(vs16, __builtin_ia32_cvtmask2w512(mask))); }

INLINE vu32 permute(vu32 value, vu32 source) {
    vs32 v = AS(vs32, value), s = AS(vs32, source);
    line32 low = __builtin_ia32_vpermi2vard512(v.lo, s.lo, v.hi);
    line32 high = __builtin_ia32_vpermi2vard512(v.lo, s.hi, v.hi);
    return AS(vu32, JOIN32(low, high));
}

INLINE vu32 from_half_vu32(vu16 halves) {
    vs16 h = AS(vs16, halves);
    sixteen_floats low = __builtin_ia32_vcvtph2ps512_mask(h.lo, (sixteen_floats)0, 0xffff, 4);
    sixteen_floats high = __builtin_ia32_vcvtph2ps512_mask(h.hi, (sixteen_floats)0, 0xffff, 4);
    return AS(vu32, JOIN32(low, high));
}

INLINE vu16 to_half_vu16(vu32 floats) {
    vf32 x = AS(vf32, floats);
    sixteen_halves low = __builtin_ia32_vcvtps2ph512_mask(x.lo, 0, (sixteen_halves)0, 0xffff);
    sixteen_halves high = __builtin_ia32_vcvtps2ph512_mask(x.hi, 0, (sixteen_halves)0, 0xffff);
    return AS(vu16, JOIN32(low, high));
}

/* A masked store costs no more than a whole one, so one form serves. */
#define PREFER_WHOLE_STORES 0
#define store_some8(p, line, mask) __builtin_ia32_storedquqi512_mask((void *)(p), AS(line8, line), mask)
#define store_some16(p, line, mask) __builtin_ia32_storedquhi512_mask((void *)(p), AS(line16, line), mask)
#define store_some32(p, line, mask) __builtin_ia32_storedqusi512_mask((void *)(p), AS(line32, line), mask)
#define store_some64(p, line, mask) __builtin_ia32_storedqudi512_mask((void *)(p), AS(line64, line), mask)

#else

INLINE vu1 lanes_of(u32 mask) { return ((vu32)mask & (vu32)1 << LANE_NUMBERS) != 0; }

#ifdef __AVX2__
typedef s32 VECTOR(8) eight_words;
#define SIGNS(x) (u32) __builtin_ia32_movmskps256(AS(eight_floats, x))
INLINE u32 mask_of(vu1 x) {
    return SIGNS(x.lo.lo) | SIGNS(x.lo.hi) << 8 | SIGNS(x.hi.lo) << 16 | SIGNS(x.hi.hi) << 24;
}

INLINE eight_words pick_eight(vs32 v, eight_words s) {
    eight_words low = s << 28 ? __builtin_ia32_permvarsi256(v.lo.hi, s) : __builtin_ia32_permvarsi256(v.lo.lo, s);
    eight_words high = s << 28 ? __builtin_ia32_permvarsi256(v.hi.hi, s) : __builtin_ia32_permvarsi256(v.hi.lo, s);
    return s << 27 ? high : low;
}
#define PICK_EIGHT(source) pick_eight(AS(vs32, value), source)
INLINE vu32 permute(vu32 value, vu32 source) { return AS(vu32, BY_EIGHTS(PICK_EIGHT, AS(vs32, source))); }
#else
INLINE u32 mask_of(vu1 x) { return __builtin_reduce_or(AS(vu32, x) & (vu32)1 << LANE_NUMBERS); }

OUT_OF_LINE void permute_in_memory(const u32 *value, u32 *source) {
#pragma nounroll
    for (int lane = 0; lane < EMU_LANES; lane++)
        source[lane] = value[source[lane] % EMU_LANES];
}

INLINE vu32 permute(vu32 value, vu32 source) {
    permute_in_memory((const u32 *)&value, (u32 *)&source);
    return source;
}
#endif

#ifdef __F16C__
#define TO_EIGHT(x) __builtin_ia32_vcvtps2ph256(x, 0)
INLINE vu32 from_half_vu32(vu16 h) { return AS(vu32, BY_EIGHTS(WIDEN_EIGHT, AS(vs16, h))); }
INLINE vu16 to_half_vu16(vu32 x) { return AS(vu16, BY_EIGHTS(TO_EIGHT, AS(vf32, x))); }
#else
SOFTWARE_HALF(vu32, vf32)
INLINE vu32 from_half_vu32(vu16 h) { return widen_vu32(CONVERT(vu32, h)); }
INLINE vu16 to_half_vu16(vu32 x) { return CONVERT(vu16, narrow_vu32(x)); }
#endif

#define PREFER_WHOLE_STORES 1
#define STORE_SOME(bits)                                                                           \
    OUT_OF_LINE void store_each##bits(u64 address, const u##bits *line, u32 mask) {                \
        for (; mask; mask &= mask - 1)                                                             \
            AT(u##bits, address + __builtin_ctz(mask) * (bits / 8)) = line[__builtin_ctz(mask)];   \
    }                                                                                              \
    INLINE void store_line##bits(u64 address, line##bits line, u32 mask) {                         \
        store_each##bits(address, (const u##bits *)&line, mask);                                   \
    }
STORE_SOME(8)
STORE_SOME(16)
STORE_SOME(32)
STORE_SOME(64)
#define store_some8(p, line, mask) store_line8(p, AS(line8, line), mask)
#define store_some16(p, line, mask) store_line16(p, AS(line16, line), mask)
#define store_some32(p, line, mask) store_line32(p, AS(line32, line), mask)
#define store_some64(p, line, mask) store_line64(p, AS(line64, line), mask)

#endif

/* Into the second-level cache: rows that are a power of two apart would evict one another from the
 * first. */
#define FETCH_AHEAD(address) __builtin_prefetch((void *)(address), 0, 2)
#define ROUNDS_AHEAD 4

/* No CPU divides integer vectors. A double holds a 32-bit quotient's whole part exactly. */
INLINE vu32 divide_vu32(vu32 x, vu32 y) { return CONVERT(vu32, CONVERT(vf64, x) / CONVERT(vf64, y)); }
INLINE vs32 divide_vs32(vs32 x, vs32 y) { return CONVERT(vs32, CONVERT(vf64, x) / CONVERT(vf64, y)); }

#define NARROW_DIVISION(type, wide)                                                                \
    INLINE type divide_##type(type x, type y) {                                                    \
        return CONVERT(type, divide_##wide(CONVERT(wide, x), CONVERT(wide, y)));                   \
    }
NARROW_DIVISION(vu8, vs32)
NARROW_DIVISION(vs8, vs32)
NARROW_DIVISION(vu16, vs32)
NARROW_DIVISION(vs16, vs32)

#define WIDE_DIVISION(type)                                                                        \
    OUT_OF_LINE void divide_in_place_##type(v##type *x, const v##type *y) {                        \
        if (!mask_of(CONVERT(vu1, AS(vu64, *x | *y) >> 31 != 0))) {                                \
            *x = CONVERT(v##type, divide_vs32(CONVERT(vs32, *x), CONVERT(vs32, *y)));              \
            return;                                                                                \
        }                                                                                          \
        _Pragma("nounroll") for (int lane = 0; lane < EMU_LANES; lane++)                           \
            ((type *)x)[lane] /= ((const type *)y)[lane];                                          \
    }                                                                                              \
    INLINE v##type divide_v##type(v##type x, v##type y) {                                          \
        divide_in_place_##type(&x, &y);                                                            \
        return x;                                                                                  \
    }
WIDE_DIVISION(u64)
WIDE_DIVISION(s64)

/* Byte `b` of a thread variable, in every lane. */
INLINE vu32 load_row32(u64 variable, u64 b) { return AT(vu32, ROW(variable, b)); }
INLINE vu8 load_row8(u64 variable, u64 b) {
    return CONVERT(vu8, load_row32(variable, b) >> (u32)(b % 4 * 8));
}
INLINE vu16 load_row16(u64 variable, u64 b) {
    return CONVERT(vu16, load_row32(variable, b) >> (u32)(b % 4 * 8));
}
INLINE vu64 load_row64(u64 variable, u64 b) {
    return CONVERT(vu64, load_row32(variable, b)) | CONVERT(vu64, load_row32(variable, b + 4)) << 32;
}

INLINE void store_row32(u64 variable, u64 b, vu32 x, u32 mask) {
    AT(vu32, ROW(variable, b)) = lanes_of(mask) ? x : load_row32(variable, b);
}
INLINE void store_row_bits(u64 variable, u64 b, vu32 x, u32 bits, u32 mask) {
    u32 shift = b % 4 * 8;
    store_row32(variable, b, (load_row32(variable, b) & ~(bits << shift)) | x << shift, mask);
}
INLINE void store_row8(u64 variable, u64 b, vu8 x, u32 mask) {
    store_row_bits(variable, b, CONVERT(vu32, x), 0xff, mask);
}
INLINE void store_row16(u64 variable, u64 b, vu16 x, u32 mask) {
    store_row_bits(variable, b, CONVERT(vu32, x), 0xffff, mask);
}
INLINE void store_row64(u64 variable, u64 b, vu64 x, u32 mask) {
    store_row32(variable, b, CONVERT(vu32, x), mask);
    store_row32(variable, b + 4, CONVERT(vu32, x >> 32), mask);
}

OUT_OF_LINE void poison_rows(u64 variable, u64 size, u32 mask) {
#pragma nounroll
    for (u64 b = 0; b < size; b += 4)
        store_row32(variable, b, (vu32)(EMU_POISON * 0x01010101u), mask);
}

/* Tells the host that these SIMD-groups wait at a barrier with all their lanes. */
OUT_OF_LINE void stop_whole(emu_worker *w, u32 simdgroups, u32 barrier) {
#pragma nounroll
    for (; simdgroups; simdgroups &= simdgroups - 1) {
        u32 simdgroup = __builtin_ctz(simdgroups);
        w->stops[simdgroup] = barrier;
        w->stopped_lanes[simdgroup] = w->existing_lanes[simdgroup];
    }
}

OUT_OF_LINE void share_pointer(emu_worker *w, u64 pointer) { AT(vu64, w->pointers) = pointer; }
