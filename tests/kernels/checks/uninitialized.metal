// FAULT: use --threads 1 --checks all --arg mode=0 --arg fresh=uninit:2 --arg out=zeros:2
// FAULT: use --threads 1 --checks all --arg mode=1 --arg fresh=uninit:2 --arg out=zeros:2
// FAULT: use --threads 1 --checks all --arg mode=2 --arg fresh=uninit:2 --arg out=zeros:2
// FAULT: use --threads 1 --checks all --arg mode=3 --arg fresh=uninit:2 --arg out=zeros:2
// Copying and masking are no use.
// RUN: use --threads 1 --checks all --arg mode=4 --arg fresh=uninit:2 --arg out=zeros:2 --print out
// Threadgroup memory starts as poison, even with no checks.
// RUN: use --threads 1 --checks none --arg mode=5 --arg fresh=uninit:2 --arg out=zeros:2 --print out
#include <metal_stdlib>
using namespace metal;

kernel void use(constant uint &mode, device uint *fresh, device uint *out) {
    threadgroup uint shared[2];
    uint never;
    uint own[8];
    own[mode] = 1;
    if (mode == 0) {
        if (shared[1])
            out[0] = 1;
    }
    if (mode == 1)
        out[never & 1] = 1;
    if (mode == 2)
        out[1] = own[mode + 1];
    if (mode == 3)
        atomic_fetch_add_explicit((device atomic_uint *)fresh, 1, memory_order_relaxed);
    if (mode == 4) {
        shared[0] = fresh[1] << 8 | 5;
        own[0] = shared[0];
        out[0] = own[mode - 4] & 0xff;
    }
    if (mode == 5)
        out[0] = shared[1];
}
