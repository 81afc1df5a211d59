// Matrix functions (MSL 6.7).
#pragma once
#include <metal_geometric>

namespace __impl {

template <class T, int N, int Rows> inline vec<T, N> row_of(metal::matrix<T, N, Rows> m, int row) {
    __FOIL_EACH(T, m[i][row]);
}

// The determinant of rows `top` and `bottom` of two columns.
template <class T> inline T minor(vec<T, 4> left, vec<T, 4> right, int top, int bottom) {
    return left[top] * right[bottom] - left[bottom] * right[top];
}

} // namespace __impl

namespace metal {

template <class T, int Cols, int Rows>
inline matrix<T, Rows, Cols> transpose(matrix<T, Cols, Rows> m) {
    matrix<T, Rows, Cols> result;
    result[0] = __impl::row_of(m, 0);
    result[1] = __impl::row_of(m, 1);
    if constexpr (Rows > 2)
        result[2] = __impl::row_of(m, 2);
    if constexpr (Rows > 3)
        result[3] = __impl::row_of(m, 3);
    return result;
}

template <class T> inline T determinant(matrix<T, 2, 2> m) {
    return m[0].x * m[1].y - m[0].y * m[1].x;
}

template <class T> inline T determinant(matrix<T, 3, 3> m) {
    return metal::dot(m[0], metal::cross(m[1], m[2]));
}

// Laplace's expansion along the first two columns.
template <class T> inline T determinant(matrix<T, 4, 4> m) {
    using __impl::minor;
    vec<T, 4> a = m[0], b = m[1], c = m[2], d = m[3];
    return minor(a, b, 0, 1) * minor(c, d, 2, 3) - minor(a, b, 0, 2) * minor(c, d, 1, 3) +
           minor(a, b, 0, 3) * minor(c, d, 1, 2) + minor(a, b, 1, 2) * minor(c, d, 0, 3) -
           minor(a, b, 1, 3) * minor(c, d, 0, 2) + minor(a, b, 2, 3) * minor(c, d, 0, 1);
}

} // namespace metal
