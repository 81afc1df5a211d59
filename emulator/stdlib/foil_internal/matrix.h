// Matrices: arrays of column vectors.
#pragma once

// The matrix `type` whose column k is column(k).
#define FOIL_RETURN_COLUMNS(type, count, column)                                                   \
    if constexpr (count == 2)                                                                      \
        return type(column(0), column(1));                                                         \
    else if constexpr (count == 3)                                                                 \
        return type(column(0), column(1), column(2));                                              \
    else                                                                                           \
        return type(column(0), column(1), column(2), column(3))

namespace metal {

template <typename T, int Cols, int Rows = Cols> struct [[matrix]] matrix {
    static_assert(__is_floating_point(T), "a matrix holds floating-point numbers");
    static_assert(Cols >= 2 && Cols <= 4 && Rows >= 2 && Rows <= 4,
                  "a matrix has two to four columns and rows");

  private:
    using column = vec<T, Rows>;
    using each_column = __foil::indices_below<Cols>;
    using each_row = __foil::indices_below<Rows>;
    struct scalars {
        T values[Cols * Rows];
    };

  public:
    column columns[Cols];

    matrix() = default;
    constexpr explicit matrix(T diagonal) : matrix(each_column(), diagonal) {
    }
    template <int C = Cols, enable_if_t<C == 2, int> = 0>
    constexpr matrix(column a, column b) : columns{a, b} {
    }
    template <int C = Cols, enable_if_t<C == 3, int> = 0>
    constexpr matrix(column a, column b, column c) : columns{a, b, c} {
    }
    template <int C = Cols, enable_if_t<C == 4, int> = 0>
    constexpr matrix(column a, column b, column c, column d) : columns{a, b, c, d} {
    }
    template <typename... U,
              enable_if_t<sizeof...(U) == Cols * Rows && (__is_arithmetic(U) && ...), int> = 0>
    constexpr matrix(U... values) : matrix(each_column(), scalars{{T(values)...}}) {
    }
    template <typename U>
    constexpr explicit matrix(matrix<U, Cols, Rows> m) : matrix(each_column(), m) {
    }

    FOIL_SUBSCRIPT(columns)

#define FOIL_SUM(k) a.columns[k] + b.columns[k]
#define FOIL_DIFFERENCE(k) a.columns[k] - b.columns[k]
#define FOIL_NEGATION(k) -a.columns[k]
#define FOIL_MULTIPLE(k) a.columns[k] * b
#define FOIL_QUOTIENT(k) a.columns[k] / b
#define FOIL_PRODUCT(k) a *b.columns[k]
    friend constexpr matrix operator+(matrix a, matrix b) {
        FOIL_RETURN_COLUMNS(matrix, Cols, FOIL_SUM);
    }
    friend constexpr matrix operator-(matrix a, matrix b) {
        FOIL_RETURN_COLUMNS(matrix, Cols, FOIL_DIFFERENCE);
    }
    friend constexpr matrix operator-(matrix a) {
        FOIL_RETURN_COLUMNS(matrix, Cols, FOIL_NEGATION);
    }
    friend constexpr matrix operator*(matrix a, T b) {
        FOIL_RETURN_COLUMNS(matrix, Cols, FOIL_MULTIPLE);
    }
    friend constexpr matrix operator/(matrix a, T b) {
        FOIL_RETURN_COLUMNS(matrix, Cols, FOIL_QUOTIENT);
    }
    template <int K> friend constexpr matrix<T, K, Rows> operator*(matrix a, matrix<T, K, Cols> b) {
        using product = matrix<T, K, Rows>;
        FOIL_RETURN_COLUMNS(product, K, FOIL_PRODUCT);
    }
#undef FOIL_PRODUCT
#undef FOIL_QUOTIENT
#undef FOIL_MULTIPLE
#undef FOIL_NEGATION
#undef FOIL_DIFFERENCE
#undef FOIL_SUM

    friend constexpr matrix operator*(T a, matrix b) {
        return b * a;
    }
    friend constexpr column operator*(matrix m, vec<T, Cols> v) {
        return m.times_column(each_column(), v);
    }
    friend constexpr vec<T, Cols> operator*(column v, matrix m) {
        return m.row_times(each_column(), v);
    }

    friend constexpr matrix &operator+=(matrix &a, matrix b) {
        return a = a + b;
    }
    friend constexpr matrix &operator-=(matrix &a, matrix b) {
        return a = a - b;
    }
    friend constexpr matrix &operator*=(matrix &a, T b) {
        return a = a * b;
    }
    friend constexpr matrix &operator/=(matrix &a, T b) {
        return a = a / b;
    }
    friend constexpr matrix &operator*=(matrix &a, matrix<T, Cols, Cols> b) {
        return a = a * b;
    }
    friend constexpr column &operator*=(column &v, matrix m) {
        return v = v * m;
    }

  private:
    template <int... C>
    constexpr matrix(__foil::indices<C...>, T diagonal)
        : columns{diagonal_column<C>(each_row(), diagonal)...} {
    }
    template <int... C>
    constexpr matrix(__foil::indices<C...>, scalars all)
        : columns{scalar_column<C>(each_row(), all)...} {
    }
    template <typename U, int... C>
    constexpr matrix(__foil::indices<C...>, matrix<U, Cols, Rows> m)
        : columns{column(m.columns[C])...} {
    }

    template <int C, int... R>
    static constexpr column diagonal_column(__foil::indices<R...>, T diagonal) {
        return column((R == C ? diagonal : T(0))...);
    }
    template <int C, int... R>
    static constexpr column scalar_column(__foil::indices<R...>, scalars all) {
        return column(all.values[C * Rows + R]...);
    }
    template <int... R> static constexpr T sum(__foil::indices<R...>, column v) {
        return (... + v[R]);
    }
    template <int... C> constexpr column times_column(__foil::indices<C...>, vec<T, Cols> v) const {
        return (... + (columns[C] * v[C]));
    }
    template <int... C> constexpr vec<T, Cols> row_times(__foil::indices<C...>, column v) const {
        return vec<T, Cols>(sum(each_row(), v * columns[C])...);
    }
};

#define FOIL_MATRICES_WITH(type, cols)                                                             \
    typedef matrix<type, cols, 2> type##cols##x2;                                                  \
    typedef matrix<type, cols, 3> type##cols##x3;                                                  \
    typedef matrix<type, cols, 4> type##cols##x4;
FOIL_MATRICES_WITH(half, 2)
FOIL_MATRICES_WITH(half, 3)
FOIL_MATRICES_WITH(half, 4)
FOIL_MATRICES_WITH(float, 2)
FOIL_MATRICES_WITH(float, 3)
FOIL_MATRICES_WITH(float, 4)
#undef FOIL_MATRICES_WITH

} // namespace metal

#undef FOIL_RETURN_COLUMNS
