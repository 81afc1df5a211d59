// What the body of an mx.fast.metal_kernel most often uses of MLX's own headers.
#include <metal_stdlib>
using namespace metal;

using float16_t = half;
#if __METAL_VERSION__ >= 310
using bfloat16_t = bfloat;

// MSL has few functions of bfloat, so these go through float.
#define FOIL_THROUGH_FLOAT(name) \
    inline bfloat name(bfloat x) { return bfloat(name(float(x))); }
#define FOIL_THROUGH_FLOAT_2(name) \
    inline bfloat name(bfloat x, bfloat y) { return bfloat(name(float(x), float(y))); }
#define FOIL_BFLOAT_MATH \
    FOIL_THROUGH_FLOAT(abs) FOIL_THROUGH_FLOAT(ceil) FOIL_THROUGH_FLOAT(cos) \
    FOIL_THROUGH_FLOAT(exp) FOIL_THROUGH_FLOAT(exp2) FOIL_THROUGH_FLOAT(fabs) \
    FOIL_THROUGH_FLOAT(floor) FOIL_THROUGH_FLOAT(log) FOIL_THROUGH_FLOAT(log2) \
    FOIL_THROUGH_FLOAT(rint) FOIL_THROUGH_FLOAT(round) FOIL_THROUGH_FLOAT(rsqrt) \
    FOIL_THROUGH_FLOAT(sin) FOIL_THROUGH_FLOAT(sqrt) FOIL_THROUGH_FLOAT(tanh) \
    FOIL_THROUGH_FLOAT_2(max) FOIL_THROUGH_FLOAT_2(min) FOIL_THROUGH_FLOAT_2(pow)
namespace metal {
FOIL_BFLOAT_MATH
FOIL_THROUGH_FLOAT(simd_sum) FOIL_THROUGH_FLOAT(simd_max) FOIL_THROUGH_FLOAT(simd_min)
namespace fast { FOIL_BFLOAT_MATH }
namespace precise { FOIL_BFLOAT_MATH }
}
#endif

struct complex64_t {
    float real, imag;
    complex64_t() = default;
    constexpr complex64_t(float re, float im = 0) : real(re), imag(im) {}
};
constexpr complex64_t operator+(complex64_t a, complex64_t b) {
    return {a.real + b.real, a.imag + b.imag};
}
constexpr complex64_t operator-(complex64_t a, complex64_t b) {
    return {a.real - b.real, a.imag - b.imag};
}
constexpr complex64_t operator*(complex64_t a, complex64_t b) {
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

// A float's `min` and `max` are its infinities.
template <typename T> struct Limits {
    using known = numeric_limits<T>;
    static constexpr constant T finite_max = known::max();
    static constexpr constant T finite_min = known::lowest();
    static constexpr constant T max = known::has_infinity ? known::infinity() : known::max();
    static constexpr constant T min = known::has_infinity ? T(-known::infinity()) : known::lowest();
};

template <typename T, typename U> inline T ceildiv(T count, U step) {
    return (count + step - 1) / step;
}

// Where the element with this row-major index lies in a strided array.
template <typename Index = int64_t, typename Position>
inline Index elem_to_loc(Position index, constant const int *shape,
                         constant const int64_t *strides, int ndim) {
    Index place = 0, rest = Index(index);
    while (ndim-- > 0) {
        place += rest % shape[ndim] * Index(strides[ndim]);
        rest /= shape[ndim];
    }
    return place;
}
