// Tells the host which of FOIL_KNOWN the type `foil_deduced` is, or which are its members. Bit n
// stands for the nth of them, bit 30 for a union and bit 31 for any other type.

namespace foil {
namespace arrays {

template <typename... Types> struct type_bits {
    enum : uint { value = 0 };
};

template <typename First, typename... Rest> struct type_bits<First, Rest...> {
    typedef metal::conditional_t<metal::is_same<First, signed char>::value, char, First> known;
    enum : int { index = detail::members<FOIL_KNOWN>::template index_of<known>(0) };
    enum : uint { value = (1u << (index < 0 ? 31 : int(index))) | uint(type_bits<Rest...>::value) };
};

template <typename... Members> struct type_bits<variant<Members...>> {
    enum : uint { value = (1u << 30) | uint(type_bits<Members...>::value) };
};

} // namespace arrays
} // namespace foil

#define FOIL_ANSWER(n)                                                                             \
    struct foil_byte##n {                                                                          \
        uint words[1 + ((foil::arrays::type_bits<foil_deduced>::value >> (8 * n)) & 255)];         \
    };
FOIL_ANSWER(0) FOIL_ANSWER(1) FOIL_ANSWER(2) FOIL_ANSWER(3)

kernel void foil_deduce(device foil_byte0 *a [[buffer(0)]], device foil_byte1 *b [[buffer(1)]],
                        device foil_byte2 *c [[buffer(2)]], device foil_byte3 *d [[buffer(3)]]) {
    a->words[0] = b->words[0] = c->words[0] = d->words[0] = 0;
}
