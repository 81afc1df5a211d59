/* Complex numbers of half or float parts, laid out as C's are. */
#ifndef FOIL_KERNEL_COMPLEX_H
#define FOIL_KERNEL_COMPLEX_H

#include <metal_stdlib>

namespace foil {

template <typename T> struct complex {
    T re, im;

    /* A constructor serves one address space. Metal supplies copies and assignments for them all.
     */
    complex() thread = default;
    complex() threadgroup = default;
    constexpr complex(T real, T imaginary = T(0)) thread : re(real), im(imaginary) {
    }
    constexpr complex(T real, T imaginary = T(0)) constant : re(real), im(imaginary) {
    }
    template <typename U> complex(complex<U> other) thread : re(T(other.re)), im(T(other.im)) {
    }

    /* Friends, so that a real operand converts. */
    friend complex operator+(complex a, complex b) {
        return complex(a.re + b.re, a.im + b.im);
    }
    friend complex operator-(complex a, complex b) {
        return complex(a.re - b.re, a.im - b.im);
    }
    friend complex operator-(complex a) {
        return complex(-a.re, -a.im);
    }
    friend complex operator*(complex a, complex b) {
        return complex((a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re));
    }
    /* The divisor is scaled, so that squaring it neither overflows nor underflows. */
    friend complex operator/(complex a, complex b) {
        const T scale = metal::max(metal::abs(b.re), metal::abs(b.im));
        const complex unit(b.re / scale, -b.im / scale), above = a * unit;
        const T below = (unit.re * unit.re) + (unit.im * unit.im);
        return complex(above.re / below / scale, above.im / below / scale);
    }
    friend bool operator==(complex a, complex b) {
        return a.re == b.re && a.im == b.im;
    }
    friend bool operator!=(complex a, complex b) {
        return !(a == b);
    }
};

template <typename T> inline complex<T> conj(complex<T> z) {
    return complex<T>(z.re, -z.im);
}

template <typename T> inline bool isnan(complex<T> z) {
    return metal::isnan(z.re) || metal::isnan(z.im);
}

/* The square of the magnitude. */
template <typename T> inline T abs2(complex<T> z) {
    return (z.re * z.re) + (z.im * z.im);
}

template <typename T> inline T abs(complex<T> z) {
    const T scale = metal::max(metal::abs(z.re), metal::abs(z.im));
    if (scale == T(0) || metal::isinf(scale))
        return metal::abs(z.re) + metal::abs(z.im);
    return scale * metal::sqrt(abs2(complex<T>(z.re / scale, z.im / scale)));
}

template <typename T> inline T arg(complex<T> z) {
    return metal::atan2(z.im, z.re);
}

template <typename T> inline complex<T> exp(complex<T> z) {
    const T size = metal::exp(z.re);
    return complex<T>(size * metal::cos(z.im), size * metal::sin(z.im));
}

template <typename T> inline complex<T> log(complex<T> z) {
    return complex<T>(metal::log(abs(z)), arg(z));
}

} // namespace foil

#endif
