// The edges of a gather's one bounds check, and of reading ahead along rows.
// RUN: centred --threads 4 --arg in=iota:8 --arg at=-4,3,-1,0 --arg out=zeros:4 --print out
// FAULT: centred --threads 4 --arg in=iota:8 --arg at=-4,3,-5,1 --arg out=zeros:4 --print out
// FAULT: no_wrap --threads 3 --arg in=5,6,7 --arg at=1,4294967295,0 --arg out=ones:3 --print out
// RUN: bytes --threads 4 --arg in=1,2,3,4,5,6,7 --arg at=6,5,0,3 --arg out=zeros:4 --print out
// RUN: bytes --threads 4 --arg in=1,2,3 --arg at=2,0,1,2 --arg out=zeros:4 --print out
// FAULT: bytes --threads 4 --arg in=1,2,3,4,5,6,7 --arg at=6,7,0,3 --arg out=zeros:4 --print out
// RUN: triples --threads 3 --arg in=iota:3 --arg at=2,0,1 --arg out=zeros:3 --print out
// FAULT: scatter --threads 4 --arg at=3,0,4,1 --arg out=zeros:4 --print out
// RUN: rows --threads 3 --arg in=iota:120 --arg n=40 --arg out=zeros:3 --print out
// FAULT: rows --threads 3 --arg in=iota:119 --arg n=40 --arg out=zeros:3 --print out
// RUN: rewritten --threads 3 --arg in=iota:120 --arg n=3 --arg out=zeros:3 --print out
// RUN: shifted --threads 3 --arg in=iota:120 --arg n=40 --arg also=same:in --arg out=zeros:3
//+ --print out
#include <metal_stdlib>
using namespace metal;

#define THREAD uint i [[thread_position_in_grid]]

kernel void centred(device const uint *in, device const int *at, device uint *out, THREAD) {
    out[i] = (in + 4)[at[i]];
}

// The largest index is not -1.
kernel void no_wrap(device const uint *in, device const uint *at, device uint *out, THREAD) {
    out[i] = (in + 1)[at[i]];
}

// The last bytes are less than a word from the end.
kernel void bytes(device const uchar *in, device const uint *at, device uint *out, THREAD) {
    out[i] = in[at[i]];
}

kernel void triples(device const packed_ushort3 *in, device const uint *at, device uint *out, THREAD) {
    ushort3 triple = in[at[i]];
    out[i] = triple.x * 100 + triple.y * 10 + triple.z;
}

// The lanes that are in bounds still write.
kernel void scatter(device const uint *at, device uint *out, THREAD) {
    out[at[i]] = i + 1;
}

// The last row ends where the buffer does.
kernel void rows(device const uint *in, constant uint &n, device uint *out, THREAD) {
    uint sum = 0;
    for (uint k = 0; k < n; k++)
        sum += in[i * n + k];
    out[i] = sum;
}

// The second walk starts where the first ended, at an element that has changed since.
kernel void rewritten(device uint *in, constant uint &n, device uint *out, THREAD) {
    uint sum = 0, row = i * (n + 37);
    for (uint walk = 0; walk < n - 1; walk++) {
        for (uint k = 0; k < n; k++)
            sum += in[row + walk * n + k];
        in[row + n] += 100;
    }
    out[i] = sum;
}

// Each round writes, through another parameter, what the next one reads.
kernel void shifted(device const uint *in, constant uint &n, device uint *also, device uint *out,
                    THREAD) {
    uint last = 0;
    for (uint k = 0; k < 10; k++) {
        last = in[i * n + k];
        also[i * n + k + 1] = last + 2;
    }
    out[i] = last;
}
