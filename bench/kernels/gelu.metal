#include <metal_stdlib>
using namespace metal;

// Both usual approximations: one with tanh and one with exp.
template <typename T>
kernel void gelu(device const T *a, device const T *b, device T *out, constant uint &n,
                 uint i [[thread_position_in_grid]]) {
    T x = a[i], y = b[i];
    out[i] = T(0.5) * x * (T(1) + tanh(T(0.7978846) * (x + T(0.044715) * x * x * x))) +
             y / (T(1) + exp(T(-1.702) * y));
}

template [[host_name("gelu_float")]] kernel decltype(gelu<float>) gelu<float>;
template [[host_name("gelu_half")]] kernel decltype(gelu<half>) gelu<half>;
