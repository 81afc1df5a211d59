/* foil::view<T, Rank>: an array as a kernel sees it, with its shape and strides. T may be const.
 *
 * `a(i, j)` is a reference to an element, or for a union a foil::variant_reference. Indices are
 * 64-bit and count from 0. A view of rank 0 also converts to its value. */
#ifndef FOIL_KERNEL_VIEW_H
#define FOIL_KERNEL_VIEW_H

#include <foil/kernel/atomic.h>
#include <foil/kernel/variant.h>

/* The emulator's deep checks report an index that leaves its axis. A function without debug
 * information has no lines of its own, so the report points at its caller. */
#ifdef __FOIL_HAS_INDEX_CHECK
#define FOIL_CHECK_INDEX(index, size, axis) __foil_check_index(index, size, axis)
#define FOIL_INDEXING __attribute__((nodebug))
#else
#define FOIL_CHECK_INDEX(index, size, axis)
#define FOIL_INDEXING
#endif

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

template <int Axis> struct axis_tag {};
struct not_a_scalar {};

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
    template <int Axis> long offset_from(detail::axis_tag<Axis>) const space {                     \
        static_assert(Axis == Rank, "a view takes one index for each axis");                       \
        return 0;                                                                                  \
    }                                                                                              \
    template <int Axis, typename... Rest>                                                          \
    FOIL_INDEXING long offset_from(detail::axis_tag<Axis>, long index, Rest... rest) const space { \
        FOIL_CHECK_INDEX(index, sizes[Axis], Axis);                                                \
        return (index * strides[Axis]) + offset_from(detail::axis_tag<Axis + 1>(), rest...);       \
    }                                                                                              \
    template <typename... Indices>                                                                 \
    FOIL_INDEXING reference operator()(Indices... indices) const space {                           \
        return storage::at(foil_data, maxsize, offset_from(detail::axis_tag<0>(), indices...));    \
    }                                                                                              \
    template <typename... Indices> FOIL_INDEXING value_type load(Indices... indices) const space { \
        return storage::load(foil_data, maxsize, offset_from(detail::axis_tag<0>(), indices...));  \
    }                                                                                              \
    template <typename... Indices>                                                                 \
    FOIL_INDEXING atomic_reference<T> atomic(Indices... indices) const space {                     \
        return {foil_data + offset_from(detail::axis_tag<0>(), indices...)};                       \
    }                                                                                              \
    operator scalar_type() const space {                                                           \
        return convert<scalar_type>(load());                                                       \
    }                                                                                              \
    /* The nth element in row-major order. */                                                      \
    FOIL_INDEXING reference operator[](long n) const space {                                       \
        FOIL_CHECK_INDEX(n, count(), -1);                                                          \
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
    typedef metal::conditional_t<Rank == 0, typename detail::widened<value_type>::type,
                                 detail::not_a_scalar>
        scalar_type;

    device typename storage::unit *foil_data; /* the host knows a view by this name */
    long maxsize;                             /* bytes from there to a union's first selector */
    long sizes[Rank > 0 ? Rank : 1];
    long strides[Rank > 0 ? Rank : 1]; /* in elements */

    FOIL_VIEW_METHODS(thread)
    FOIL_VIEW_METHODS(constant)
};

/* C++ would not convert a view to a real number, and that to a complex one. */
#define FOIL_SCALAR_OPERATOR(symbol)                                                               \
    template <typename T, typename U> inline auto operator symbol(view<T, 0> a, complex<U> b) {    \
        return convert<typename view<T, 0>::scalar_type>(a.load()) symbol b;                       \
    }                                                                                              \
    template <typename T, typename U> inline auto operator symbol(complex<U> a, view<T, 0> b) {    \
        return a symbol convert<typename view<T, 0>::scalar_type>(b.load());                       \
    }
FOIL_SCALAR_OPERATOR(+)
FOIL_SCALAR_OPERATOR(-)
FOIL_SCALAR_OPERATOR(*)
FOIL_SCALAR_OPERATOR(/)

#undef FOIL_SCALAR_OPERATOR
#undef FOIL_VIEW_METHODS
#undef FOIL_CHECK_INDEX
#undef FOIL_INDEXING

} // namespace foil

#endif
