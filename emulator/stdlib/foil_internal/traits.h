// Type traits. As in Metal, the arithmetic ones also hold for vectors of such scalars.
#pragma once

// Vectors stay outside namespace metal, or argument-dependent lookup would find its functions.
namespace __foil {
template <typename Lanes> struct aligned_vector;
template <typename Lanes> struct packed_vector;
// As in Metal, a template parameter of any integer type deduces the size. An array's bound does so.
template <typename T, int N> using vec = aligned_vector<T[N]>;
template <typename T, int N> using packed_vec = packed_vector<T[N]>;

template <int... I> struct indices {};
template <typename, int... I> struct index_list {
    using type = indices<I...>;
};
template <int N> using indices_below = typename __make_integer_seq<index_list, int, N>::type;

template <typename T> struct identity {
    using type = T;
};

// The lane type and count of a vector; a scalar has one lane.
template <typename T> struct shape {
    using lane = T;
    enum { lanes = 1, is_vector = false };
};
template <typename T, int N> struct shape<vec<T, N>> {
    using lane = T;
    enum { lanes = N, is_vector = true };
};
template <typename T, int N> struct shape<packed_vec<T, N>> : shape<vec<T, N>> {};
} // namespace __foil

namespace metal {

template <typename T, T Value> struct integral_constant {
    static constexpr constant T value = Value;
    using value_type = T;
    using type = integral_constant;
    constexpr operator T() const {
        return Value;
    }
    constexpr T operator()() const {
        return Value;
    }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <bool, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> : __foil::identity<T> {};
template <bool Condition, typename T = void>
using enable_if_t = typename enable_if<Condition, T>::type;

template <bool, typename T, typename F> struct conditional : __foil::identity<T> {};
template <typename T, typename F> struct conditional<false, T, F> : __foil::identity<F> {};
template <bool Condition, typename T, typename F>
using conditional_t = typename conditional<Condition, T, F>::type;

template <typename T> T &&declval();

#define FOIL_TRANSFORMATION(name, ...)                                                             \
    template <typename T> struct name : __foil::identity<__VA_ARGS__> {};                          \
    template <typename T> using name##_t = typename name<T>::type;

FOIL_TRANSFORMATION(remove_addrspace, T)
// What is left of `constant` once its `const` has been removed.
template <typename T>
struct remove_addrspace<__attribute__((opencl_global_host)) T> : __foil::identity<T> {};
template <typename T> struct remove_addrspace<ray_data T> : __foil::identity<T> {};
template <typename T> struct remove_addrspace<object_data T> : __foil::identity<T> {};
template <typename T> struct remove_addrspace<constant T> : __foil::identity<T> {};
template <typename T> struct remove_addrspace<device T> : __foil::identity<T> {};
template <typename T> struct remove_addrspace<threadgroup T> : __foil::identity<T> {};

FOIL_TRANSFORMATION(remove_const, T)
template <typename T> struct remove_const<const T> : __foil::identity<T> {};
FOIL_TRANSFORMATION(remove_volatile, T)
template <typename T> struct remove_volatile<volatile T> : __foil::identity<T> {};
FOIL_TRANSFORMATION(remove_cv, remove_const_t<remove_volatile_t<T>>)

FOIL_TRANSFORMATION(remove_reference, __remove_reference_t(T))
FOIL_TRANSFORMATION(remove_pointer, __remove_pointer(T))
FOIL_TRANSFORMATION(remove_extent, __remove_extent(T))
FOIL_TRANSFORMATION(remove_all_extents, __remove_all_extents(T))
FOIL_TRANSFORMATION(remove_cvref, remove_cv_t<remove_addrspace_t<remove_reference_t<T>>>)
FOIL_TRANSFORMATION(decay, remove_addrspace_t<__decay(T)>)
FOIL_TRANSFORMATION(add_const, const T)
FOIL_TRANSFORMATION(add_volatile, volatile T)
FOIL_TRANSFORMATION(add_cv, const volatile T)
FOIL_TRANSFORMATION(underlying_type, __underlying_type(T))
FOIL_TRANSFORMATION(make_scalar, typename __foil::shape<remove_cv_t<remove_addrspace_t<T>>>::lane)

FOIL_TRANSFORMATION(make_signed, __make_signed(T))
template <typename T, int N>
struct make_signed<__foil::vec<T, N>> : __foil::identity<__foil::vec<make_signed_t<T>, N>> {};
FOIL_TRANSFORMATION(make_unsigned, __make_unsigned(T))
template <typename T, int N>
struct make_unsigned<__foil::vec<T, N>> : __foil::identity<__foil::vec<make_unsigned_t<T>, N>> {};
#undef FOIL_TRANSFORMATION

template <typename T, typename... Rest> struct common_type : decay<T> {};
template <typename T, typename U, typename... Rest>
struct common_type<T, U, Rest...>
    : common_type<decltype(true ? declval<T>() : declval<U>()), Rest...> {};
template <typename... T> using common_type_t = typename common_type<T...>::type;

#define FOIL_PREDICATE(name, ...)                                                                  \
    template <typename T> struct name : bool_constant<__VA_ARGS__> {};                             \
    template <typename T> constexpr constant bool name##_v = name<T>::value;
FOIL_PREDICATE(is_void, __is_void(T))
FOIL_PREDICATE(is_integral, __is_integral(make_scalar_t<T>))
FOIL_PREDICATE(is_floating_point, __is_floating_point(make_scalar_t<T>))
FOIL_PREDICATE(is_arithmetic, __is_arithmetic(make_scalar_t<T>))
FOIL_PREDICATE(is_signed, __is_signed(make_scalar_t<T>))
FOIL_PREDICATE(is_unsigned, __is_unsigned(make_scalar_t<T>))
FOIL_PREDICATE(is_scalar, __is_scalar(T))
FOIL_PREDICATE(is_vector, __foil::shape<remove_cvref_t<T>>::is_vector)
FOIL_PREDICATE(is_array, __is_array(T))
FOIL_PREDICATE(is_pointer, __is_pointer(T))
FOIL_PREDICATE(is_reference, __is_reference(T))
FOIL_PREDICATE(is_lvalue_reference, __is_lvalue_reference(T))
FOIL_PREDICATE(is_rvalue_reference, __is_rvalue_reference(T))
FOIL_PREDICATE(is_const, __is_const(T))
FOIL_PREDICATE(is_volatile, __is_volatile(T))
FOIL_PREDICATE(is_enum, __is_enum(T))
FOIL_PREDICATE(is_union, __is_union(T))
FOIL_PREDICATE(is_class, __is_class(T) && !is_vector_v<T>)
FOIL_PREDICATE(is_function, __is_function(T))
FOIL_PREDICATE(is_trivially_copyable, __is_trivially_copyable(T))
FOIL_PREDICATE(is_standard_layout, __is_standard_layout(T))
FOIL_PREDICATE(negation, !T::value)
#undef FOIL_PREDICATE

template <typename T, typename U> struct is_same : bool_constant<__is_same(T, U)> {};
template <typename T, typename U> constexpr constant bool is_same_v = __is_same(T, U);

// clang would narrow a float to bfloat without a cast, and Metal does not.
template <typename From, typename To>
struct is_convertible
    : bool_constant<__is_convertible(From, To) && !(__is_same(remove_cvref_t<From>, float) &&
                                                    __is_same(remove_cvref_t<To>, __bf16))> {};
template <typename From, typename To>
constexpr constant bool is_convertible_v = is_convertible<From, To>::value;

template <typename T, typename... A>
struct is_constructible : bool_constant<__is_constructible(T, A...)> {};
template <typename T, typename... A>
constexpr constant bool is_constructible_v = __is_constructible(T, A...);

template <typename... B> struct conjunction : bool_constant<(bool(B::value) && ...)> {};
template <typename... B> constexpr constant bool conjunction_v = conjunction<B...>::value;
template <typename... B> struct disjunction : bool_constant<(bool(B::value) || ...)> {};
template <typename... B> constexpr constant bool disjunction_v = disjunction<B...>::value;

template <typename... B> using _conjunction = conjunction<B...>;
template <typename... B> using _disjunction = disjunction<B...>;

template <typename T>
struct vec_elements : integral_constant<size_t, __foil::shape<remove_cvref_t<T>>::lanes> {};
template <typename T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <typename T, unsigned Dimension = 0>
struct extent : integral_constant<size_t, __array_extent(T, Dimension)> {};

} // namespace metal

namespace __foil {
template <typename T> constexpr constant bool is_bfloat = __is_same(T, __bf16);

// What a value passes through on its way from `From` to `To`.
template <typename To, typename From>
using bridge = metal::conditional_t<(is_bfloat<To> && __is_same(From, half)) ||
                                        (is_bfloat<From> && __is_same(To, half)),
                                    float, From>;
} // namespace __foil
