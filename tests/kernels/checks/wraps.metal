// Each mode carries 65536 * 65536 to an address by another route. The result, 0, is in bounds.
// FAULT: reach --threads 1 --checks overflow --arg mode=0 --arg n=65536,1 --arg out=zeros:64
// FAULT: reach --threads 1 --checks overflow --arg mode=1 --arg n=65536,1 --arg out=zeros:64
// FAULT: reach --threads 1 --checks overflow --arg mode=2 --arg n=65536,1 --arg out=zeros:64
// FAULT: reach --threads 1 --checks overflow --arg mode=3 --arg n=65536,1 --arg out=zeros:64
// Negative steps, hashes, and a wrapped index that is never used are no fault.
// RUN: reach --threads 1 --checks overflow --arg mode=4 --arg n=65536,1 --arg out=zeros:64
#include <metal_stdlib>
using namespace metal;

kernel void reach(constant uint &mode, constant uint *n, device float *out) {
    if (mode == 0) {
        int offset = n[0] * n[0];
        out[offset + 1] = 1;
    }
    if (mode == 1) {
        device float *row = out + n[0] * n[0];
        for (uint i = 0; i < n[1]; i++)
            *row++ = 1;
    }
    if (mode == 2) {
        int offset = ulong(n[0]) * n[0];
        out[offset] = 1;
    }
    if (mode == 3) {
        uint offset = 3;
        if (n[1] == 1) {
            out[0] = 1;
            offset = n[0] << 16;
        }
        out[offset] = 1;
    }
    if (mode == 4) {
        int step = -int(n[1]);
        out[5 + n[1] * step] = 1;
        for (uint i = n[1]; i != uint(-1); i--)
            out[i] = 1;
        uint hash = n[0] * 2654435761u + 12345;
        out[hash % 61] = out[hash >> 26] + out[uchar(hash) / 4] + out[mulhi(hash, 64u)];
        out[n[1] == 1 ? 0 : hash] = 1;
    }
}
