// <MetalPerformancePrimitives/MetalPerformancePrimitives.h> (MSL 7), declared as
// foil_internal/unsupported.h describes. It is compiled only when it is included.
#pragma once
#include <metal_tensor>

#if __METAL_VERSION__ >= 400
#pragma clang system_header
#define __FOIL_FEATURE "Metal 4 tensors"

namespace mpp {
namespace tensor_ops {

template <class T> constexpr constant T dynamic_length_v = T(-1);

// C++17 takes no class as a template argument, so a descriptor is one by its conversion.
struct matmul2d_descriptor {
    enum class mode { multiply, multiply_accumulate };
    constexpr matmul2d_descriptor(int rows, int columns, int depth = -1, bool = false, bool = false,
                                  bool = false, mode = mode::multiply)
        : m(rows), n(columns), k(depth) {
    }
    constexpr operator long() const {
        return long(m) << 40 | long(n) << 20 | (k & 0xfffff);
    }
    int m, n, k;
};

enum class convolution2d_activation_layout { nhwc };
enum class convolution2d_weights_layout { hwio };

struct convolution2d_descriptor {
    enum class mode { multiply, multiply_accumulate };
    template <class... A> constexpr convolution2d_descriptor(A...) {
    }
    constexpr operator long() const {
        return 0;
    }
};

template <class T>
using __cooperative = metal::cooperative_tensor<T, metal::dextents<int, 2>, void>;

// The element's type is the third template argument.
#define __FOIL_COOPERATIVE(name)                                                                   \
    template <class, class, class T, class... More, class... A>                                    \
    __cooperative<T> get_##name(A...) const __FOIL_REFUSAL;

template <long Descriptor, class... Scope> struct matmul2d {
    __FOIL_METHOD(run, void)
    __FOIL_COOPERATIVE(destination_cooperative_tensor)
    __FOIL_COOPERATIVE(row_reduction_destination_cooperative_tensor)
    __FOIL_COOPERATIVE(column_reduction_destination_cooperative_tensor)
    template <class Left, class Right, class T, class... More, class... A>
    __cooperative<Left> get_left_input_cooperative_tensor(A...) const __FOIL_REFUSAL;
    template <class Left, class Right, class T, class... More, class... A>
    __cooperative<Right> get_right_input_cooperative_tensor(A...) const __FOIL_REFUSAL;
    template <class... Types, class... A>
    bool is_compatible_as_left_input(A...) const __FOIL_REFUSAL;
    template <class... Types, class... A>
    bool is_compatible_as_right_input(A...) const __FOIL_REFUSAL;
};

template <long Descriptor, class... Scope> struct convolution2d {
    __FOIL_METHOD(run, void)
    __FOIL_METHOD(set_offsets, void)
    __FOIL_COOPERATIVE(destination_cooperative_tensor)
};

enum class reduction_operation { sum, max, min };
__FOIL_FUNCTION(reduce_rows, void)
__FOIL_FUNCTION(reduce_columns, void)
__FOIL_FUNCTION(is_iterator_compatible, bool)

} // namespace tensor_ops
} // namespace mpp

#undef __FOIL_FEATURE
#endif
