// RUN: variables_int --threads 1 --arg out=zeros:6 --print out
#include <metal_stdlib>
using namespace metal;

template <typename T, int N> kernel void variables(device T *out) {
    threadgroup T a[N], b[N][2], c;
    typedef threadgroup T Shared;
    Shared named;
    threadgroup T *pointer = (named = 0, a);
    alignas(64) threadgroup char aligned[3];
    volatile threadgroup vec<T, 2> pair;
    threadgroup T filled[3] = {7, 8};
    a[1] = 1, b[1][1] = 2, c = 3, pair.y = 4;
    out[0] = pointer[1] + 10 * b[1][1] + 100 * c + 1000 * pair.y;
    out[1] = sizeof(a);
    out[2] = sizeof(b);
    out[3] = ulong(aligned) % 64;
    out[4] = filled[1];
    out[5] = filled[2];
}
template [[host_name("variables_int")]] kernel void variables<int, 3>(device int *);
