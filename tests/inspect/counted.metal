#include <metal_stdlib>
using namespace metal;

template <typename T> T magnitude(T x) {
    if (x < 0)
        return -x;
    return x;
}

kernel void sums(device const int *in, device int *out, device atomic_uint *total,
                 uint i [[thread_position_in_grid]]) {
    threadgroup float tile[64];
    if (i >= 50)
        return;
    int sum = 0;
    for (int k = 0; k < 3; k++)
        sum += in[i];
    switch (i % 5) {
    case 0:
    case 1: sum = magnitude(sum - 30); break;
    case 7: sum = 0; break;
    default: sum = magnitude(float(sum));
    }
    tile[i] = sum;
    out[i] = sum;
    atomic_fetch_add_explicit(total, 1, memory_order_relaxed);
}

kernel void idle(device int *out) {
    if (out[0])
        out[1] = 1;
}
