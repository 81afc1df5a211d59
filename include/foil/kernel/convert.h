/* foil::convert<To>(x): a cast that also joins half, bfloat and complex numbers. */
#ifndef FOIL_KERNEL_CONVERT_H
#define FOIL_KERNEL_CONVERT_H

#include <foil/kernel/complex.h>

namespace foil {
namespace detail {

/* The type that arithmetic on T is done in. */
template <typename T> struct widened {
    typedef T type;
};
template <> struct widened<half> {
    typedef float type;
};
template <> struct widened<complex<half>> {
    typedef complex<float> type;
};

/* Scalars are listed, because metal::is_arithmetic also holds for vectors. */
template <typename T> struct is_number {
    enum { value = 0 };
};
template <typename T> struct is_number<complex<T>> {
    enum { value = 1 };
};
#define FOIL_NUMBER_TYPE(T)                                                                        \
    template <> struct is_number<T> {                                                              \
        enum { value = 1 };                                                                        \
    };
FOIL_NUMBER_TYPE(bool)
FOIL_NUMBER_TYPE(char)
FOIL_NUMBER_TYPE(signed char)
FOIL_NUMBER_TYPE(unsigned char)
FOIL_NUMBER_TYPE(short)
FOIL_NUMBER_TYPE(unsigned short)
FOIL_NUMBER_TYPE(int)
FOIL_NUMBER_TYPE(unsigned int)
FOIL_NUMBER_TYPE(long)
FOIL_NUMBER_TYPE(unsigned long)
FOIL_NUMBER_TYPE(half)
FOIL_NUMBER_TYPE(float)

template <typename To> struct converter {
    template <typename From> static To from(From x) {
        return static_cast<To>(x);
    }
};

template <> struct converter<bool> {
    template <typename From> static bool from(From x) {
        return static_cast<bool>(x);
    }
    template <typename T> static bool from(complex<T> z) {
        return z.re != T(0) || z.im != T(0);
    }
};

template <> struct converter<half> {
    template <typename From> static half from(From x) {
        return static_cast<half>(static_cast<float>(x));
    }
};

#if __METAL_VERSION__ >= 310
FOIL_NUMBER_TYPE(bfloat)

template <> struct widened<bfloat> {
    typedef float type;
};

template <> struct converter<bfloat> {
    template <typename From> static bfloat from(From x) {
        return static_cast<bfloat>(static_cast<float>(x));
    }
};
#endif
#undef FOIL_NUMBER_TYPE

template <typename T> struct converter<complex<T>> {
    template <typename From> static complex<T> from(From x) {
        return complex<T>(converter<T>::from(x));
    }
    template <typename U> static complex<T> from(complex<U> z) {
        return complex<T>(z);
    }
};

} // namespace detail

template <typename To, typename From> inline To convert(From x) {
    return detail::converter<To>::from(x);
}

} // namespace foil

#endif
