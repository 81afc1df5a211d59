// Everyday arithmetic is rewritten too, and the check has nothing to say of it. The kernels count
// the results that are far from those of safe mode.
// RUN: floats --threads 16384 --arg x=rand:16392 --arg far=0 --checks all,nan --print far
// RUN: halves --threads 16384 --arg x=rand:16392 --arg far=0 --checks all,nan --print far
// RUN: log_softmax --threads 4096 --arg x=rand:4097 --arg y=zeros:4096 --checks all
// RUN: gray --threads 256 --arg y=zeros:256 --checks all
// RUN: ties --threads 1 --arg x=5,7,7,10,10,10,5,10 --arg best=0 --checks all --print best
// RUN: escape --threads 64,64 --arg steps=zeros:4096 --checks all
#include <metal_stdlib>
using namespace metal;

#define FORMULAS(T)                                                                                \
    T a = x[0] * 2 - 1, b = x[1] * 2 - 1, c = x[2] * 2 - 1, d = x[3] * 2 - 1, t = x[4];            \
    out[0] = a + b + c;                                                                            \
    out[1] = (a - b) + (c - d);                                                                    \
    out[2] = a * b + c * d + t * a - b * c;                                                        \
    out[3] = a * (1 - t) + b * t;                                                                  \
    out[4] = (t - T(0.485f)) / T(0.229f);                                                          \
    out[5] = T(0.25f) * a + T(0.25f) * b + T(0.25f) * c + T(0.25f) * d - t;                        \
    out[6] = T(0.5f) * a * (1 + tanh(T(0.8f) * (a + T(0.044715f) * a * a * a)));                   \
    out[7] = a * a * a * a - b / 3 / (t + 1)

template <typename T> void fast_formulas(device const T *x, thread T *out) {
    FORMULAS(T);
}

template <typename T> void safe_formulas(device const T *x, thread T *out) {
#pragma METAL fp math_mode(safe)
    FORMULAS(T);
}

template <typename T> void compare(device const T *x, device atomic_uint *far, T tolerance) {
    T fast[8], safe[8];
    fast_formulas(x, fast);
    safe_formulas(x, safe);
    for (int i = 0; i < 8; i++)
        if (!(abs(fast[i] - safe[i]) < tolerance))
            atomic_fetch_add_explicit(far, 1, memory_order_relaxed);
}

kernel void floats(device const float *x, device atomic_uint *far, uint i [[thread_position_in_grid]]) {
    compare(x + i, far, 2e-6f);
}

kernel void halves(device const half *x, device atomic_uint *far, uint i [[thread_position_in_grid]]) {
    compare(x + i, far, 2e-2h);
}

kernel void log_softmax(device const float *x, device float *y, uint i [[thread_position_in_grid]]) {
    float a = fma(x[i], 60.0f, -30.0f), b = fma(x[i + 1], 60.0f, -30.0f), top = max(a, b);
    y[i] = a - top - log(exp(a - top) + exp(b - top));
}

// Each sum is all but whole, and its order stays.
kernel void gray(device uchar *y, uint i [[thread_position_in_grid]]) {
    float r = i, g = i & 255, b = i & 511;
    y[i] = 0.299f * r + 0.587f * g + 0.114f * b;
}

// Both sides of the comparison are rewritten alike.
kernel void ties(device const float *x, device int *best) {
    float highest = 0, lowest = 100;
    for (int i = 0; i < 8; i++) {
        float v = x[i] / 3;
        if (v > highest) {
            highest = v;
            *best = i;
        }
        if (v < lowest)
            lowest = v;
    }
    *best += lowest > highest;
}

// Any rounding changes some of these counts.
kernel void escape(device int *steps, uint2 at [[thread_position_in_grid]]) {
    float2 c = float2(at) / 23 - float2(2, 1.4f), z = 0;
    int n = 0;
    for (; n < 100 && z.x * z.x + z.y * z.y < 4; n++)
        z = float2(z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y);
    steps[at.y * 64 + at.x] = n;
}
