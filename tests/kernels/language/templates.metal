// RUN: templates --threads 1 --arg h=1.5 --arg out=zeros:6 --print out
#include <metal_stdlib>
using namespace metal;

void twice(thread float &x) { x *= 2; }
template <typename T> using Step = void (*)(thread T &);

template <void (*step)(thread float &)> float direct(float x) { return step(x), x; }
template <typename T, Step<T> step> T aliased(T x) { return step(x), x; }

template <typename T> void exchange(thread T &a, thread T &b) {
    T old = a;
    a = b;
    b = old;
}

template <typename T> int lanes(T) { return 1; }
template <uint N> int lanes(vec<float, N>) { return N; }

template <typename To, typename From> To convert(From x) { return static_cast<To>(x); }

// A call in this position is a loop.
void add_down(int n, thread int &sum) {
    if (n > 0) {
        sum += n;
        add_down(n - 1, sum);
    }
}

kernel void templates(device const half *h, device float *out) {
    float a = direct<twice>(1), b = aliased<float, twice>(2);
    exchange(a, b);
    out[0] = a;
    out[1] = b;
    out[2] = lanes(float3(0));
    out[3] = (half)bfloat(*h);
    out[4] = convert<half>(convert<bfloat>(*h)) + convert<int>(*h);
    int sum = 0;
    add_down(*h * 4, sum);
    out[5] = sum;
}
