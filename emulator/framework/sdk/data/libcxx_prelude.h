/* `foil sdk` includes this before every source. Each header of Apple's libc++ brings in many
 * others, and code that was written on a Mac counts on that without knowing it. libstdc++'s bring
 * in fewer. -DFOIL_SDK_NO_PRELUDE turns it off. */
#pragma clang system_header

#if defined(__cplusplus) && __cplusplus >= 201103L && !defined(FOIL_SDK_NO_PRELUDE) &&             \
    __has_include(<algorithm>)
#include <type_traits>

/* libc++ also converts a tuple of two to a pair, which libstdc++ does only from C++23. That takes a
 * constructor, so a macro that undefines itself adds one after pair's `typedef _T1 first_type`. */
/* clang-format off */
#if defined(_GLIBCXX_RELEASE) && !defined(_STL_PAIR_H) &&                                          \
    (_GLIBCXX_RELEASE < 14 || (_GLIBCXX_RELEASE == 14 && __cplusplus <= 202002L))
#pragma push_macro("first_type")
#define first_type _Pragma("pop_macro(\"first_type\")") first_type;                                \
    template <class _Ap, class _Bp,                                                                \
              typename enable_if<is_convertible<_Ap, _T1>::value &&                                \
                                 is_convertible<_Bp, _T2>::value, int>::type = 0>                  \
    constexpr pair(tuple<_Ap, _Bp> __both)                                                         \
        : first(__foil_first(__both)), second(__foil_second(__both)) {}                            \
    static_assert(true, "")
#include <tuple>
namespace std {
template <class _Ap, class _Bp> constexpr _Ap &&__foil_first(tuple<_Ap, _Bp> &__both) {
    return static_cast<_Ap &&>(get<0>(__both));
}
template <class _Ap, class _Bp> constexpr _Bp &&__foil_second(tuple<_Ap, _Bp> &__both) {
    return static_cast<_Bp &&>(get<1>(__both));
}
}
#endif
/* clang-format on */

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iterator>
#include <limits>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>
#if __cplusplus >= 201703L
#include <optional>
#include <variant>
#endif
#endif
