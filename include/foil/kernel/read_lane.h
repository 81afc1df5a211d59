/* A shuffle of any trivially copyable type, which travels as 32-bit words. The sub-group functions
 * and the array kernels are built on it. */
#ifndef FOIL_KERNEL_READ_LANE_H
#define FOIL_KERNEL_READ_LANE_H

#include <metal_stdlib>

namespace foil {
namespace detail {

template <typename T> union as_words {
    uint words[(sizeof(T) + 3) / 4];
    T value;

    as_words() thread : words{} {
    }
};

/* Unrolled by recursion, so that the words stay in registers. */
template <uint Count> struct word_shuffler {
    static void apply(thread uint *words, uint source) {
        word_shuffler<Count - 1>::apply(words, source);
        words[Count - 1] = metal::simd_shuffle(words[Count - 1], ushort(source));
    }
};

template <> struct word_shuffler<0> {
    static void apply(thread uint *, uint) {
    }
};

template <typename T> inline T read_lane(T value, uint source) {
    as_words<T> carrier;
    carrier.value = value;
    word_shuffler<(sizeof(T) + 3) / 4>::apply(carrier.words, source);
    return carrier.value;
}

} // namespace detail
} // namespace foil

#endif
