// A library with many kernels instantiates one only for its pipeline, but `foil check` all of them.
// RUN: fill_3 --threads 1 --arg in=2 --arg out=0 --print out
// RUN: fill_9 --threads 1 --arg in=2 --arg out=0 --print out
// RUN: fill_3 -D BAD --threads 1 --arg in=2 --arg out=0 --print out
// REFUSE: fill_0 -D BAD --threads 1 --arg in=2 --arg out=0
// ERROR: -D BAD
// RUN: fill_3 --math safe --threads 1 --arg in=2 --arg out=0 --print out
#include <metal_stdlib>

template <int N, typename T> kernel void fill(const device half *in, device int *out) {
    static_assert(N > 0, "N must be positive");
    threadgroup T held[N];
    held[N - 1] = T(*in); // from half to bfloat, in some instances
    *out = N * int(held[N - 1]);
#ifdef __FAST_MATH__
    *out += 100;
#endif
}
#define FILL(N, T) template [[host_name("fill_" #N)]] kernel decltype(fill<N, T>) fill<N, T>;
FILL(1, int) FILL(2, int) FILL(3, float) FILL(4, int) FILL(5, int)
FILL(6, int) FILL(7, int) FILL(8, int) FILL(9, bfloat)
#ifdef BAD
FILL(0, int)
#endif
