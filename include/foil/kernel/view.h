/* foil::view<T, Rank>: an array as a kernel sees it, with its shape and strides. T may be const.
 *
 * `a(i, j)` is a reference to an element, or for a union a foil::variant_reference. Indices are
 * 64-bit and count from 0. */
#ifndef FOIL_KERNEL_VIEW_H
#define FOIL_KERNEL_VIEW_H

#include <foil/kernel/variant.h>

namespace foil {
namespace detail {

/* How elements of type T are kept in memory. */
template <typename T> struct storage {
    typedef T unit;
    typedef metal::remove_const_t<T> value;

    static device T &at(device T *data, long, long index) {
        return data[index];
    }
    static value load(device T *data, long, long index) {
        return data[index];
    }
};

template <typename Variant, typename Byte> struct variant_storage {
    typedef variant_reference<Variant, Byte> reference;

    static reference at(device Byte *data, long maxsize, long index) {
        return reference{data + (index * long(Variant::slot_size)), data + maxsize + index};
    }
};

#define FOIL_VARIANT_STORAGE(qualifier)                                                            \
    template <typename... Members> struct storage<qualifier variant<Members...>> {                 \
        typedef qualifier uchar unit;                                                              \
        typedef variant<Members...> value;                                                         \
                                                                                                   \
        static variant_reference<value, unit> at(device unit *data, long maxsize, long index) {    \
            return variant_storage<value, unit>::at(data, maxsize, index);                         \
        }                                                                                          \
        static value load(device unit *data, long maxsize, long index) {                           \
            return at(data, maxsize, index).load();                                                \
        }                                                                                          \
    };
FOIL_VARIANT_STORAGE()
FOIL_VARIANT_STORAGE(const)
#undef FOIL_VARIANT_STORAGE

} // namespace detail

/* A method serves one address space, and a view may be a kernel's argument or a thread's copy. */
#define FOIL_VIEW_METHODS(space)                                                                   \
    long size(int axis) const space {                                                              \
        return sizes[axis];                                                                        \
    }                                                                                              \
    long stride(int axis) const space {                                                            \
        return strides[axis];                                                                      \
    }                                                                                              \
    long count() const space {                                                                     \
        long product = 1;                                                                          \
        for (int axis = 0; axis < Rank; axis++)                                                    \
            product *= sizes[axis];                                                                \
        return product;                                                                            \
    }                                                                                              \
    long offset_from(int) const space {                                                            \
        return 0;                                                                                  \
    }                                                                                              \
    template <typename... Rest> long offset_from(int axis, long index, Rest... rest) const space { \
        return (index * strides[axis]) + offset_from(axis + 1, rest...);                           \
    }                                                                                              \
    template <typename... Indices> reference operator()(Indices... indices) const space {          \
        static_assert(sizeof...(Indices) == Rank, "a view takes one index for each axis");         \
        return storage::at(foil_data, maxsize, offset_from(0, indices...));                        \
    }                                                                                              \
    template <typename... Indices> value_type load(Indices... indices) const space {               \
        static_assert(sizeof...(Indices) == Rank, "a view takes one index for each axis");         \
        return storage::load(foil_data, maxsize, offset_from(0, indices...));                      \
    }                                                                                              \
    /* The nth element in row-major order. */                                                      \
    reference operator[](long n) const space {                                                     \
        long offset = 0;                                                                           \
        for (int axis = Rank - 1; axis > 0; axis--) {                                              \
            offset += n % sizes[axis] * strides[axis];                                             \
            n /= sizes[axis];                                                                      \
        }                                                                                          \
        return storage::at(foil_data, maxsize, offset + (n * strides[0]));                         \
    }

template <typename T, int Rank> struct view {
    typedef detail::storage<T> storage;
    typedef typename storage::value value_type;
    typedef decltype(storage::at(nullptr, 0, 0)) reference;

    device typename storage::unit *foil_data; /* the host knows a view by this name */
    long maxsize;                             /* bytes from there to a union's first selector */
    long sizes[Rank > 0 ? Rank : 1];
    long strides[Rank > 0 ? Rank : 1]; /* in elements */

    FOIL_VIEW_METHODS(thread)
    FOIL_VIEW_METHODS(constant)
};

#undef FOIL_VIEW_METHODS

} // namespace foil

#endif
