// The terms of triangular solves and sparse products.

#include "operators.metal"

namespace foil {
namespace arrays {

// x[row] less what the solved rows from `first` up to `end` add to it.
template <typename A, typename X>
typename X::value_type eliminated(A a, X x, long batch, long row, long column, long first, long end) {
    typename X::value_type rest = x.load(batch, row, column);
    for (long k = first; k < end; k++)
        rest = rest - (a.load(batch, row, k) * x.load(batch, k, column));
    return rest;
}

// Forward substitution within the rows from `first` up to `end`.
template <typename A, typename X>
void substitute(A a, X x, long batch, long column, long first, long end, bool is_unit) {
    for (long row = first; row < end; row++) {
        const typename X::value_type rest = eliminated(a, x, batch, row, column, first, row);
        x(batch, row, column) = is_unit ? rest : rest / a.load(batch, row, row);
    }
}

template <typename T> T entry_of(view<const T, 1> b, int row, long) {
    return b.load(row);
}

template <typename T> T entry_of(view<const T, 2> b, int row, long column) {
    return b.load(row, column);
}

// The sum of values[k] * b[columns[k], column] over every `step`th k from `first` up to `end`.
template <typename T, typename Columns, typename Values, typename B>
T row_product(Columns columns, Values values, B b, long column, uint first, uint end, uint step) {
    T sum = T(0);
    for (uint k = first; k < end; k += step) {
        const T factor = convert<T>(entry_of(b, columns.load(k), column));
        sum = combine(FOIL_FOLD_SUM, sum, product(convert<T>(values.load(k)), factor));
    }
    return sum;
}

} // namespace arrays
} // namespace foil
