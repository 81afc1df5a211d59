/* Follows abi.h at the start of every generated program. Values are unsigned integers, and
 * operations read them as signed or as floats. Nothing here may call OpenCL C's library. */

#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION __cl_clang_function_pointers : begin
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

typedef int u1;
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef char s8;
typedef short s16;
typedef int s32;
typedef long s64;
typedef float f32;
typedef double f64;

#define INLINE static inline __attribute__((always_inline, min_vector_width(512)))
#define OUT_OF_LINE static __attribute__((noinline, min_vector_width(512)))
#define VECTOR(length) __attribute__((ext_vector_type(length)))
#define AS(type, x) __builtin_astype(x, type)
#define CONVERT(type, x) __builtin_convertvector(x, type)
#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
#define KEEP_BRANCH __asm__ volatile("")

/* A kernel may use its memory as any type, at any address. */
#define AT(type, address)                                                                          \
    (((struct __attribute__((packed, may_alias)) { type value; } *)(u64)(address))->value)

typedef u64 host_function(emu_worker *, u64, u64, u64, u64);
#define CALL(name, a, b, c, d) (w->simdgroup = simdgroup, ((host_function *)w->calls.name)(w, a, b, c, d))

/* The same number, of which LLVM knows nothing. */
INLINE u32 hidden(u32 x) {
    __asm__("" : "+r"(x));
    return x;
}

/* Whether `span` bytes at `offset` lie within `length`. All but the comparison leaves most loops. */
INLINE bool fits(u64 offset, u64 span, u64 length) {
    return offset < (length < span ? 0 : length - span + 1);
}

/* Who is running and how far the turns have got, which every part of a kernel needs. */
#define CONTROL(X)                                                                                 \
    X(s64, fuel) X(u64, frame) X(u64, frames) X(u32, m) X(u32, simdgroup) X(u32, simdgroups)       \
    X(u32, stop) X(u32, may_agree) X(u32, left) X(u32, agreed) X(u32, passed)
#define CONTROL_FIELD(type, name) type name;
#define LOAD_CONTROL(type, name) type name = s->name;
#define SAVE_CONTROL(type, name) s->name = name;

#define LOCALS                                                                                     \
    const emu_object *objects = (const emu_object *)w->objects;                                    \
    u64 offset, base, stride0, stride1, moved;                                                     \
    u32 taken;

#define SPEND(cost, site)                                                                          \
    if (UNLIKELY((fuel -= (cost)) < 0)) {                                                          \
        w->fuel = fuel;                                                                            \
        if (!CALL(refuel, site, 0, 0, 0))                                                          \
            return;                                                                                \
        fuel = w->fuel;                                                                            \
    }

/* Where byte `b` of a thread variable is, for lane 0. */
#define ROW(variable, b) ((variable) + (b) / 4 * (4 * EMU_LANES))

#define INTRINSIC(result, name, llvm_name, ...)                                                    \
    __attribute__((const)) result name(__VA_ARGS__) __asm__("llvm." llvm_name)

#define FLOAT_INTRINSICS(type, suffix)                                                             \
    INTRINSIC(type, fma_##type, "fma." suffix, type, type, type);                                  \
    INTRINSIC(type, sqrt_##type, "sqrt." suffix, type);                                            \
    INTRINSIC(type, floor_##type, "floor." suffix, type);                                          \
    INTRINSIC(type, ceil_##type, "ceil." suffix, type);                                            \
    INTRINSIC(type, trunc_##type, "trunc." suffix, type);                                          \
    INTRINSIC(type, rint_##type, "rint." suffix, type)

#define BIT_INTRINSICS(type, suffix)                                                               \
    INTRINSIC(type, clz_##type, "ctlz." suffix, type, bool);                                       \
    INTRINSIC(type, ctz_##type, "cttz." suffix, type, bool);                                       \
    INTRINSIC(type, popcount_##type, "ctpop." suffix, type);                                       \
    INTRINSIC(type, reverse_##type, "bitreverse." suffix, type)

FLOAT_INTRINSICS(f32, "f32");
FLOAT_INTRINSICS(f64, "f64");
BIT_INTRINSICS(u8, "i8");
BIT_INTRINSICS(u16, "i16");
BIT_INTRINSICS(u32, "i32");
BIT_INTRINSICS(u64, "i64");

/* Half conversions for CPUs that have none, on scalars or vectors. Adding 0.5 aligns a half
 * denormal's bits with the bottom of a float's. */
#define SOFTWARE_HALF(U, F)                                                                        \
    INLINE U widen_##U(U h) {                                                                      \
        U size = h & 0x7fff;                                                                       \
        U small = AS(U, AS(F, size | 0x3f000000) - 0.5f);                                          \
        U special = size << 13 | (size > 0x7c00 ? (U)0x7fc00000 : (U)0x7f800000);                  \
        U normal = (size << 13) + 0x38000000;                                                      \
        return (h & 0x8000) << 16 | (size < 0x400 ? small : size < 0x7c00 ? normal : special);     \
    }                                                                                              \
    INLINE U narrow_##U(U x) {                                                                     \
        U size = x & 0x7fffffff;                                                                   \
        U small = AS(U, AS(F, size) + 0.5f) & 0x7ff;                                               \
        U normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;                           \
        U special = size > 0x7f800000 ? (size >> 13 & 0x3ff) | 0x7e00 : (U)0x7c00;                 \
        return (x >> 16 & 0x8000) |                                                                \
               (size < 0x38800000 ? small : size < 0x47800000 ? normal : special);                 \
    }

typedef f32 VECTOR(8) eight_floats;

#ifdef __F16C__
typedef s16 VECTOR(8) eight_halves;
typedef f32 VECTOR(4) four_floats;
#if __has_builtin(__builtin_ia32_vcvtph2ps256)
#define WIDEN_EIGHT(h) __builtin_ia32_vcvtph2ps256(h)
#else /* clang 22 dropped it, and before 15 there is no _Float16 */
typedef _Float16 VECTOR(8) eight_float16s;
#define WIDEN_EIGHT(h) CONVERT(eight_floats, AS(eight_float16s, h))
#endif
INLINE u32 from_half_u32(u16 h) { return AS(u32, WIDEN_EIGHT((eight_halves)((s16)h))[0]); }
INLINE u16 to_half_u16(u32 x) { return __builtin_ia32_vcvtps2ph((four_floats)(AS(f32, x)), 0)[0]; }
#else
SOFTWARE_HALF(u32, f32)
INLINE u32 from_half_u32(u16 h) { return widen_u32(h); }
INLINE u16 to_half_u16(u32 x) { return narrow_u32(x); }
#endif

OUT_OF_LINE void run(emu_worker *w, u32 mask);

typedef emu_worker *start_function(u64, u64, u64, u64, u64);

__attribute__((noinline)) void foil_main(ulong launch) {
    emu_worker *w = ((start_function *)AT(u64, launch))(launch, 0, 0, 0, 0);
    for (u32 mask; (mask = ((host_function *)w->calls.schedule)(w, 0, 0, 0, 0)) != 0;)
        run(w, mask);
}
