// Uses each part of the runtime's vector code that differs between CPUs.
#include <metal_stdlib>
using namespace metal;

kernel void everything(device half *h, device uchar *c, device ulong *l, device float *f,
                       uint i [[thread_position_in_grid]]) {
    float sum = 0;
    h[i] *= h[0] + h[1];
    c[i] = popcount(c[i]) + clz(c[i]);
    l[i] /= c[i];
    for (uint k = 0; k < c[0]; k++)
        sum += f[i * c[1] + k];
    f[c[i]] = sum + h[c[i]];
    atomic_fetch_add_explicit((device atomic_float *)f + c[i], sum, memory_order_relaxed);
    if (f[i] > 0)
        f[i] = simd_shuffle(fma(f[i], f[i], sqrt(f[i])), c[i]);
}
