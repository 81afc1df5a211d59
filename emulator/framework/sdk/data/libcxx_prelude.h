/* `foil sdk` includes this before every source. Each header of Apple's libc++ brings in many
 * others, and code that was written on a Mac counts on that without knowing it. libstdc++'s bring
 * in fewer. -DFOIL_SDK_NO_PRELUDE turns it off. */
#pragma clang system_header

#if defined(__cplusplus) && __cplusplus >= 201103L && !defined(FOIL_SDK_NO_PRELUDE) &&             \
    __has_include(<algorithm>)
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
