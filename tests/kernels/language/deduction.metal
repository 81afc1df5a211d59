// RUN: locals --threads 1 --arg out=zeros:6 --print out
// RUN: swizzles --threads 1 --arg out=zeros:6 --print out
// RUN: nested --threads 1 --arg out=zeros:8 --print out
// RUN: declared --threads 1 --arg out=zeros:3 --arg extras=zeros:1 --print out
#include <metal_stdlib>
using namespace metal;

template <typename P> int is_thread_pointer(P) { return is_same_v<P, thread int *>; }
template <typename T> T later(T a, T b) { return a > b ? a : b; }
template <typename T> uint bits(float x) { return (T)x; }
typedef device uint Pair[2];
template <typename T> T second(device T pair[2], Pair same) { return pair[1] + same[1]; }
using Bits = thread uint &;

#pragma clang diagnostic ignored "-Wshift-count-overflow"
kernel void locals(device uint *out) {
    int x = 5, row[2] = {6, 7};
    thread int *p = row + 1;
    float one = 1;
    out[0] = is_thread_pointer(&x);
    out[1] = is_thread_pointer(row);
    out[2] = *later(row, p);
    out[3] = bits<thread uint &>(1) == 0x3f800000;
    out[4] = Bits(one) == 0x3f800000;
    out[5] = second(out, out) * (1u << 33); // only the low bits of the count matter
}

// A swizzle is a member of vectors, whatever other types call theirs.
struct Named { float2 xy; };
template <class T> auto has_xyz(T t, int) -> decltype(t.xyz, 1) { return 1; }
template <class T> int has_xyz(T, long) { return 0; }
template <class T> float2 front(T t) { return t.xy; }

kernel void swizzles(device int *out) {
    out[0] = has_xyz(float4(0), 0);
    out[1] = has_xyz(float2(0), 0);
    out[2] = (front(Named{float2(1)}) + front(float4(2))).y;
    volatile int4 shaky = int4(1, 2, 3, 4);
    out[3] = shaky.wz.x;
    int4 v = 0;
    (v.zw).y = 9;
    out[4] = v.w;
    constexpr int4 fixed(1, 2, 3, 4);
    static_assert(fixed[2] == 3 && fixed.wx.x == 4, "");
    out[5] = v.x + v.y + v.z;
}

constexpr int4 third_set() { int4 v(0); v.zw.x = 7; return v; }
constant int4 computed = third_set();
template <class T> struct Space { enum { number = 0 }; };
template <class T> struct Space<thread T *> { enum { number = 1 }; };
template <class T> int form(thread T *) { return 1; }
template <class T> int form(const device T *) { return 2; }
// The library has types of these names.
constant int bias = 3;
void filter() { constexpr sampler smooth(filter::linear); }

kernel void nested(device int *out) {
    int4 v = 0, a = 0;
    a.xy = v.zw.yx = int2(1, 2);
    threadgroup int shared[2], *p = shared;
    thread metal::half *none = nullptr;
    p[1] = 5;
    filter();
    out[0] = 10 * v.z + v.w;
    out[1] = 10 * a.x + a.y;
    out[2] = computed.z;
    out[3] = Space<thread int *>::number;
    out[4] = Space<threadgroup int *>::number;
    out[5] = form(out);
    out[6] = shared[1];
    out[7] = bias + (none != nullptr);
}

// What Foil cannot run is still declared, so overloads and classes that mention it stay whole.
int pick(float) { return 1; }
int pick(int) { constexpr sampler unused; return 2; }
struct Extras { device texture2d<float> *images; };
struct Context {
    constant Extras *extras;
    float look(float2 at) { return extras->images->sample(sampler(), at).x; }
    int step(int v) { return v + 1; }
};

kernel void declared(device int *out, constant Extras *extras) {
    out[0] = pick(1.0f);
    out[1] = pick(1);
    out[2] = Context{extras}.step(2);
}
