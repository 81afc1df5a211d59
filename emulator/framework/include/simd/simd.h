/* Short vectors and square matrices for host code, laid out as MSL's are, so that one header can
 * declare a struct for both sides. They are clang's vectors, with the everyday functions. C has
 * each under simd_NAME, and C++ also in namespace simd. */
#ifndef FOIL_METAL_SIMD_H
#define FOIL_METAL_SIMD_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
/* clang-format off */
#define SIMD_INLINE static inline __attribute__((overloadable, always_inline, unused))
#ifdef __cplusplus
#define SIMD_CXX(...) extern "C++" { namespace simd { __VA_ARGS__ } }
#else
#define SIMD_CXX(...)
#endif
#define SIMD_EACH(n) for (int i = 0; i < n; i++)

/* Defines simd_NAME and simd::NAME. */
#define SIMD_FUNCTION(result, name, parameters, ...) \
    SIMD_INLINE result simd_##name parameters { __VA_ARGS__; } \
    SIMD_CXX(SIMD_INLINE result name parameters { __VA_ARGS__; })

#define SIMD_VECTOR(name, T, n, V) \
    typedef T V __attribute__((ext_vector_type(n))); \
    typedef V vector_##name##n; \
    typedef V simd_packed_##name##n __attribute__((aligned(sizeof(T)))); \
    SIMD_CXX(typedef V name##n;) \
    SIMD_FUNCTION(V, min, (V a, V b), return __builtin_elementwise_min(a, b)) \
    SIMD_FUNCTION(V, max, (V a, V b), return __builtin_elementwise_max(a, b)) \
    SIMD_FUNCTION(V, clamp, (V a, V low, V high), return simd_min(simd_max(a, low), high)) \
    SIMD_FUNCTION(T, reduce_add, (V a), T sum = 0; SIMD_EACH(n) sum += a[i]; return sum) \
    SIMD_FUNCTION(T, reduce_min, (V a), T m = a[0]; SIMD_EACH(n) m = a[i] < m ? a[i] : m; return m) \
    SIMD_FUNCTION(T, reduce_max, (V a), T m = a[0]; SIMD_EACH(n) m = a[i] > m ? a[i] : m; return m) \
    SIMD_FUNCTION(bool, equal, (V a, V b), SIMD_EACH(n) if (a[i] != b[i]) return false; return true)

#define SIMD_SIZES(X, name, T) \
    X(name, T, 2, simd_##name##2) X(name, T, 3, simd_##name##3) X(name, T, 4, simd_##name##4)

#define SIMD_TYPE(name, T) \
    typedef T simd_##name##1; \
    SIMD_SIZES(SIMD_VECTOR, name, T) \
    SIMD_VECTOR(name, T, 8, simd_##name##8) \
    SIMD_VECTOR(name, T, 16, simd_##name##16) \
    SIMD_FUNCTION(simd_##name##2, make_##name##2, (T x, T y), simd_##name##2 v = {x, y}; return v) \
    SIMD_FUNCTION(simd_##name##2, make_##name##2, (simd_##name##3 v), return v.xy) \
    SIMD_FUNCTION(simd_##name##2, make_##name##2, (simd_##name##4 v), return v.xy) \
    SIMD_FUNCTION(simd_##name##3, make_##name##3, (T x, T y, T z), \
                  simd_##name##3 v = {x, y, z}; return v) \
    SIMD_FUNCTION(simd_##name##3, make_##name##3, (simd_##name##2 v, T z), \
                  return simd_make_##name##3(v.x, v.y, z)) \
    SIMD_FUNCTION(simd_##name##3, make_##name##3, (simd_##name##4 v), return v.xyz) \
    SIMD_FUNCTION(simd_##name##4, make_##name##4, (T x, T y, T z, T w), \
                  simd_##name##4 v = {x, y, z, w}; return v) \
    SIMD_FUNCTION(simd_##name##4, make_##name##4, (simd_##name##3 v, T w), \
                  return simd_make_##name##4(v.x, v.y, v.z, w))

/* For the results of comparisons, whose true lanes are negative. */
#define SIMD_MASK(name, T, n, V) \
    SIMD_FUNCTION(V, abs, (V a), return __builtin_elementwise_abs(a)) \
    SIMD_FUNCTION(bool, any, (V a), return simd_reduce_min(a) < 0) \
    SIMD_FUNCTION(bool, all, (V a), return simd_reduce_max(a) < 0)

#define SIMD_GEOMETRY(name, T, n, V) \
    SIMD_FUNCTION(V, abs, (V a), return __builtin_elementwise_abs(a)) \
    SIMD_FUNCTION(V, mix, (V a, V b, V t), return a + t * (b - a)) \
    SIMD_FUNCTION(T, dot, (V a, V b), return simd_reduce_add(a * b)) \
    SIMD_FUNCTION(T, length_squared, (V a), return simd_dot(a, a)) \
    SIMD_FUNCTION(T, length, (V a), return (T)sqrt(simd_dot(a, a))) \
    SIMD_FUNCTION(T, distance_squared, (V a, V b), return simd_length_squared(a - b)) \
    SIMD_FUNCTION(T, distance, (V a, V b), return simd_length(a - b)) \
    SIMD_FUNCTION(V, normalize, (V a), return a / simd_length(a))

/* A matrix is its columns. In C++ it gains constructors and products. */
#define SIMD_MATRIX(name, T, n, V, M, ...) \
    typedef struct { V columns[n]; } M; \
    typedef M matrix_##name##n##x##n; \
    static const M matrix_identity_##name##n##x##n __attribute__((unused)) = {{__VA_ARGS__}}; \
    SIMD_INLINE V simd_mul(M a, V v) { V r = 0; SIMD_EACH(n) r += a.columns[i] * v[i]; return r; } \
    SIMD_INLINE M simd_mul(M a, M b) { \
        SIMD_EACH(n) b.columns[i] = simd_mul(a, b.columns[i]); \
        return b; \
    } \
    SIMD_INLINE V matrix_multiply(M a, V v) { return simd_mul(a, v); } \
    SIMD_INLINE M matrix_multiply(M a, M b) { return simd_mul(a, b); } \
    SIMD_INLINE M simd_transpose(M a) { \
        M r = a; \
        SIMD_EACH(n * n) r.columns[i / n][i % n] = a.columns[i % n][i / n]; \
        return r; \
    } \
    SIMD_CXX( \
        struct name##n##x##n : M { \
            name##n##x##n(T diagonal = 0) : M() { SIMD_EACH(n) columns[i][i] = diagonal; } \
            name##n##x##n(M other) : M(other) {} \
            template <class... More> \
            name##n##x##n(V first, V second, More... more) : M{{first, second, more...}} {} \
        }; \
        inline name##n##x##n operator*(name##n##x##n a, name##n##x##n b) { return simd_mul(a, b); } \
        inline V operator*(name##n##x##n a, V v) { return simd_mul(a, v); } \
        inline name##n##x##n transpose(name##n##x##n a) { return simd_transpose(a); })

#define SIMD_REAL(T) \
    SIMD_TYPE(T, T) \
    SIMD_SIZES(SIMD_GEOMETRY, T, T) \
    SIMD_FUNCTION(T, clamp, (T a, T low, T high), return (T)fmin(fmax(a, low), high)) \
    SIMD_FUNCTION(simd_##T##3, cross, (simd_##T##3 a, simd_##T##3 b), \
                  return a.yzx * b.zxy - a.zxy * b.yzx) \
    SIMD_MATRIX(T, T, 2, simd_##T##2, simd_##T##2x2, {1, 0}, {0, 1}) \
    SIMD_MATRIX(T, T, 3, simd_##T##3, simd_##T##3x3, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}) \
    SIMD_MATRIX(T, T, 4, simd_##T##4, simd_##T##4x4, \
                {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}) \
    SIMD_INLINE simd_##T##3x3 simd_matrix(simd_##T##3 a, simd_##T##3 b, simd_##T##3 c) { \
        simd_##T##3x3 m = {{a, b, c}}; \
        return m; \
    } \
    SIMD_INLINE simd_##T##4x4 simd_matrix(simd_##T##4 a, simd_##T##4 b, simd_##T##4 c, \
                                          simd_##T##4 d) { \
        simd_##T##4x4 m = {{a, b, c, d}}; \
        return m; \
    }

/* These are inlined, so it does not matter how a wide vector would be passed. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpsabi"
SIMD_TYPE(char, int8_t) SIMD_TYPE(short, int16_t) SIMD_TYPE(int, int32_t) SIMD_TYPE(long, int64_t)
SIMD_TYPE(uchar, uint8_t) SIMD_TYPE(ushort, uint16_t)
SIMD_TYPE(uint, uint32_t) SIMD_TYPE(ulong, uint64_t)
SIMD_SIZES(SIMD_MASK, int, int32_t) SIMD_SIZES(SIMD_MASK, long, int64_t)
SIMD_REAL(float) SIMD_REAL(double)
#ifdef __FLT16_MAX__
SIMD_TYPE(half, _Float16)
#endif
#pragma clang diagnostic pop
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
