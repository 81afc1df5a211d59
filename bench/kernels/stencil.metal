#include <metal_stdlib>
using namespace metal;

kernel void stencil(device const float *a, device const float *b, device float *out,
                    constant uint &n, uint2 at [[thread_position_in_grid]]) {
    if (at.x == 0 || at.y == 0 || at.x == n - 1 || at.y == n - 1)
        return;
    INDEX i = INDEX(at.y) * n + at.x;
    out[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}
