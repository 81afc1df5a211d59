#include <metal_stdlib>
using namespace metal;

kernel void saxpy(constant float &a, device const float *x, device float *y,
                  uint i [[thread_position_in_grid]]) {
    y[i] += a * x[i];
}
