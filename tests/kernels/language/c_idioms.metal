// RUN: idioms --threads 1 --arg in=1,4294967295 --arg out=zeros:15 --print out
#include <metal_stdlib>
using namespace metal;

typedef uint Words[2];
void bump(thread Words words) { words[1]++; }
template <typename T> void put(T value, thread T to[2]) { to[0] = value; }

extern "C" struct State {
    Words words;
    void step(uint first) { put(first, words), bump(words); }
};

uint length_of(constant char *text) {
    uint length = 0;
    while (text[length])
        length++;
    return length;
}
constant char *constant names[] = {"a", "b" "cd"};

constexpr uint levels(uint n) { return n < 2 ? 0 : 1 + levels(n / 2); }

typedef thread uint &Bits;
namespace alias {
template <typename T> using ref = const thread T &;
}

struct Pick {
    template <typename T> static T op(const thread T &a, uint b) { return a * b; }
    template <typename T> static T op(const device T &a, uint b) { return a + b; }
    template <typename T> static T op(threadgroup T const &a, uint b) { return a - b; }
};

kernel void idioms(device const uint *in, device uint *out) {
    State state = {{0, 7}};
    state.step(in[0] + 4);
    out[0] = state.words[0] * 10 + state.words[1];

    float one = in[0];
    ulong wide = ulong(in[1]) << 32 | 9;
    out[1] = reinterpret_cast<thread uint &>(one) >> 23;
    out[2] = (thread uint &)wide;

    char letters[] = "xy";
    out[3] = length_of(names[in[0]]) * 10 + length_of(__func__);
    out[4] = letters[in[0]] - "wx"[in[0]];
    out[5] = levels(1024);

    struct Moments { uint xx, xy; } moments = {2, 3};
    threadgroup union { float number; uint bits; } shared;
    shared.number = 2 * one;
    out[6] = moments.xy * uint3(in[0], 5, 6).xy.y;
    out[7] = shared.bits >> 23;

    uint sum, product;
    int difference;
    out[8] = __builtin_add_overflow(in[1], in[0] + 2, &sum) * 10;
    out[8] += sum;
    out[9] = __builtin_mul_overflow(in[1], in[0], &product) * 100 +
             __builtin_mul_overflow(in[1], in[0] + 1, &product) * 10 +
             __builtin_sub_overflow(INT_MIN, int(in[0]), &difference);
    out[10] = __builtin_isnan(as_type<float>(in[1])) * 10 + __builtin_isnan(one);
    out[11] = __builtin_isfinite(half(one) / 0) * 10 + __builtin_isnormal(-one);

    out[12] = (Bits)wide + (reinterpret_cast<Bits>(one) >> 23);
    (Bits) wide = 4;
    if (const uint ref = 2; ref)
        out[13] = (ref) * (alias::ref<ushort>)wide;
    out[14] = Pick::template op<uint2>({in[0], 7}, 3).y;
}
