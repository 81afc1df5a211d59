// Terms that exist only to catch a rounding error cancel.
// RUN: split --threads 1 --arg v=16777216,1 --print v
// RUN: split --threads 1 --arg v=16777216,1 --checks all --math relaxed --print v
// RUN: split --threads 1 --arg v=16777216,1 --checks all --print v
// RUN: fixed --threads 1 --arg v=16777216,1 --checks all --print v
// RUN: kahan --threads 1 --arg v=16777216,1,1 --checks all --print v
// RUN: to_whole --threads 1 --arg v=2.25 --arg h=2.25 --checks all --print v --print h
#include <metal_stdlib>
using namespace metal;

kernel void split(device float *v) {
    float a = v[0], b = v[1], s = a + b;
    float from_b = s - a;
    v[0] = s;
    v[1] = (a - (s - from_b)) + (b - from_b);
}

kernel void fixed(device float *v) {
#pragma METAL fp math_mode(safe)
    float a = v[0], b = v[1], s = a + b;
    float from_b = s - a;
    v[0] = s;
    v[1] = (a - (s - from_b)) + (b - from_b);
}

kernel void kahan(device float *v) {
    float sum = 0, lost = 0;
    for (int i = 0; i < 3; i++) {
        float y = v[i] - lost, t = sum + y;
        lost = (t - sum) - y;
        sum = t;
    }
    v[0] = sum;
}

kernel void to_whole(device float *v, device half *h) {
    v[0] = (v[0] + 12582912.0f) - 12582912.0f;
    h[0] = (h[0] + 1536.0h) - 1536.0h;
}
