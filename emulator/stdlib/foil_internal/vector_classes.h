// Vectors of two, three and four lanes. vector.h includes this once for vec and once for
// packed_vec, having defined:
//   FOIL_VECTOR            the template
//   FOIL_TWIN              the other one
//   FOIL_ATTRIBUTES(lanes)  what it is, and its alignment

#define FOIL_COPY_LANE(name) name(v.name)
#define FOIL_CONVERT_LANE(name) name(T(bridge<T, U>(v.name)))
#define FOIL_SPLAT_LANE(name) name(value)
#define FOIL_STORE_LANE(name) name = v.name

// EACH(f) lists f(name) for each lane, and LANE is the one at `index`, for constant expressions,
// which may not step from one field to the next.
#define FOIL_MEMBERS(N, EACH, LANE)                                                                \
    FOIL_VECTOR() = default;                                                                       \
    constexpr FOIL_VECTOR(T value) : EACH(FOIL_SPLAT_LANE) {                                       \
    }                                                                                              \
    constexpr FOIL_VECTOR(FOIL_TWIN<T, N> v) : EACH(FOIL_COPY_LANE) {                              \
    }                                                                                              \
    template <typename U, metal::enable_if_t<!__is_same(T, U), int> = 0>                           \
    constexpr explicit FOIL_VECTOR(vec<U, N> v) : EACH(FOIL_CONVERT_LANE) {                        \
    }                                                                                              \
    template <typename U, metal::enable_if_t<!__is_same(T, U), int> = 0>                           \
    constexpr explicit FOIL_VECTOR(packed_vec<U, N> v) : EACH(FOIL_CONVERT_LANE) {                 \
    }                                                                                              \
    template <typename U, metal::enable_if_t<needs_cast<T, U>, int> = 0>                           \
    constexpr explicit FOIL_VECTOR(U value) : FOIL_VECTOR(T(float(value))) {                       \
    }                                                                                              \
    template <typename... U,                                                                       \
              metal::enable_if_t<sizeof...(U) == N && (needs_cast<T, U> || ...), int> = 0>         \
    constexpr FOIL_VECTOR(U... values) : FOIL_VECTOR(T(bridge<T, U>(values))...) {                 \
    }                                                                                              \
                                                                                                   \
    template <typename U, metal::enable_if_t<__is_same(T, U), int> = 0>                            \
    FOIL_VECTOR(const volatile FOIL_VECTOR<U[N]> &v) : EACH(FOIL_COPY_LANE) {                      \
    }                                                                                              \
    template <typename = void> void operator=(const FOIL_VECTOR &v) volatile {                     \
        EACH(FOIL_STORE_LANE);                                                                     \
    }                                                                                              \
                                                                                                   \
    using __lane = T;                                                                              \
    template <typename Self> constexpr auto &operator[](this Self &&self, long index) {            \
        if (__builtin_is_constant_evaluated())                                                     \
            return LANE;                                                                           \
        __foil_expect_below(index, N);                                                             \
        return (&self.x)[index];                                                                   \
    }

#define FOIL_FIELD(position, colour)                                                               \
    union {                                                                                        \
        T position, colour;                                                                        \
    };

#define FOIL_EACH_OF_2(f) f(x), f(y)
template <typename T> struct FOIL_ATTRIBUTES(2) FOIL_VECTOR<T[2]> : operators<T, 2>, swizzles_of_2 {
    FOIL_FIELD(x, r)
    FOIL_FIELD(y, g)
    FOIL_MEMBERS(2, FOIL_EACH_OF_2, (index == 0 ? self.x : self.y))
    constexpr FOIL_VECTOR(T a, T b) : x(a), y(b) {
    }
    constexpr FOIL_VECTOR(zero_filled, T a, T b) : x(a), y(b) {
    }
};

#define FOIL_EACH_OF_3(f) f(x), f(y), f(z)
template <typename T> struct FOIL_ATTRIBUTES(4) FOIL_VECTOR<T[3]> : operators<T, 3>, swizzles_of_3 {
    FOIL_FIELD(x, r)
    FOIL_FIELD(y, g)
    FOIL_FIELD(z, b)
    FOIL_MEMBERS(3, FOIL_EACH_OF_3, (index == 0 ? self.x : index == 1 ? self.y : self.z))
    constexpr FOIL_VECTOR(T a, T b, T c) : x(a), y(b), z(c) {
    }
    constexpr FOIL_VECTOR(zero_filled, T a, T b, T c = 0) : x(a), y(b), z(c) {
    }
    constexpr FOIL_VECTOR(part<T, 2> a, T b) : x(a.x), y(a.y), z(b) {
    }
    constexpr FOIL_VECTOR(T a, part<T, 2> b) : x(a), y(b.x), z(b.y) {
    }
};

#define FOIL_EACH_OF_4(f) f(x), f(y), f(z), f(w)
template <typename T> struct FOIL_ATTRIBUTES(4) FOIL_VECTOR<T[4]> : operators<T, 4>, swizzles_of_4 {
    FOIL_FIELD(x, r)
    FOIL_FIELD(y, g)
    FOIL_FIELD(z, b)
    FOIL_FIELD(w, a)
    FOIL_MEMBERS(4, FOIL_EACH_OF_4,
                 (index == 0   ? self.x
                  : index == 1 ? self.y
                  : index == 2 ? self.z
                               : self.w))
    constexpr FOIL_VECTOR(T a, T b, T c, T d) : x(a), y(b), z(c), w(d) {
    }
    constexpr FOIL_VECTOR(zero_filled, T a, T b, T c = 0) : x(a), y(b), z(c), w(0) {
    }
    constexpr FOIL_VECTOR(part<T, 2> a, part<T, 2> b) : x(a.x), y(a.y), z(b.x), w(b.y) {
    }
    // The specification has no such pairs, but shipping kernels do. The scalar is taken to widen.
    constexpr FOIL_VECTOR(part<T, 2> a, T b) : x(a.x), y(a.y), z(b), w(b) {
    }
    constexpr FOIL_VECTOR(T a, part<T, 2> b) : x(a), y(a), z(b.x), w(b.y) {
    }
    constexpr FOIL_VECTOR(part<T, 2> a, T b, T c) : x(a.x), y(a.y), z(b), w(c) {
    }
    constexpr FOIL_VECTOR(T a, part<T, 2> b, T c) : x(a), y(b.x), z(b.y), w(c) {
    }
    constexpr FOIL_VECTOR(T a, T b, part<T, 2> c) : x(a), y(b), z(c.x), w(c.y) {
    }
    constexpr FOIL_VECTOR(part<T, 3> a, T b) : x(a.x), y(a.y), z(a.z), w(b) {
    }
    constexpr FOIL_VECTOR(T a, part<T, 3> b) : x(a), y(b.x), z(b.y), w(b.z) {
    }
};

#undef FOIL_EACH_OF_4
#undef FOIL_EACH_OF_3
#undef FOIL_EACH_OF_2
#undef FOIL_FIELD
#undef FOIL_MEMBERS
#undef FOIL_STORE_LANE
#undef FOIL_SPLAT_LANE
#undef FOIL_CONVERT_LANE
#undef FOIL_COPY_LANE
#undef FOIL_ATTRIBUTES
#undef FOIL_TWIN
#undef FOIL_VECTOR
