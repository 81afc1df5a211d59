// Each kernel makes its mistake unless `bad` is 0.
// FAULT: shuffles --threads 32 --checks all --arg bad=1 --arg out=zeros:32
// RUN: shuffles --threads 4 --checks all --arg bad=0 --arg out=zeros:4 --expect out=4,6,8,10
// RUN: by_quad --threads 8 --checks all --arg out=zeros:8 --expect out=0,0,0,0,5,5,5,5
// FAULT: block --threads 2 --checks all --arg bad=1 --arg out=zeros:2
// RUN: block --threads 2 --checks all --arg bad=0 --arg out=zeros:2 --expect out=5,6
// FAULT: returned --threads 1 --checks all --arg bad=1 --arg out=0
// RUN: returned --threads 1 --checks all --arg bad=0 --arg out=0 --expect out=9
// FAULT: component --threads 4 --checks undefined --arg bad=1 --arg out=zeros:4
// RUN: component --threads 4 --checks all --arg bad=0 --arg out=zeros:4 --expect out=1,2,3,1
// FAULT: unreachable --threads 2 --checks all --arg bad=1 --arg out=zeros:2
// RUN: unreachable --threads 2 --checks all --arg bad=0 --arg out=zeros:2 --expect out=1,1
// RUN: in_scope --threads 2 --checks all --arg out=zeros:2 --expect out=20,23
#include <metal_stdlib>
using namespace metal;

#define ARGUMENTS constant uint &bad, device uint *out, uint t [[thread_position_in_grid]]

kernel void shuffles(ARGUMENTS) {
    uint n = bad ? t & 3 : 0;
    out[t] = simd_shuffle_down(t, n);
    out[t] += simd_broadcast(t + 4, n);
    out[t] += simd_shuffle_xor(t, n);
}

// Each quad may have a lane of its own.
kernel void by_quad(device uint *out, uint t [[thread_position_in_grid]]) {
    out[t] = quad_broadcast(t, t / 4);
}

kernel void block(ARGUMENTS) {
    uint outer[2] = {5, 6};
    thread uint *p = outer;
    if (bad) {
        uint inner[2] = {7, 8};
        p = inner;
    }
    out[t] = p[t];
}

static thread uint *address_of_local(uint value) {
    uint local = value;
    thread uint *address = &local;
    return address;
}

kernel void returned(ARGUMENTS) {
    thread uint *p = address_of_local(t);
    if (bad)
        *p = 1;
    *out = 9;
}

kernel void component(ARGUMENTS) {
    uint3 v(1, 2, 3);
    out[t] = v[t % (3 + bad)];
}

kernel void unreachable(ARGUMENTS) {
    if (t == 1 && bad)
        __builtin_unreachable();
    out[t] = 1;
}

// Addresses go down into calls, lambdas, default initialisers and destructors.
struct Counter {
    thread uint &total;
    uint2 steps = uint2(3, 4);
    ~Counter() {
        total += steps.x + steps.y;
    }
};
static uint sum(const thread uint *values, uint2 extra) {
    return values[0] + values[1] + extra[values[0] & 1];
}
kernel void in_scope(device uint *out, uint t [[thread_position_in_grid]]) {
    uint total = 0;
    for (uint round = 0; round < 1; round++) {
        Counter counter{total};
        uint values[2] = {t, 3};
        auto add = [&] { total += sum(values, uint2(10, 12)); };
        add();
    }
    out[t] = total;
}
