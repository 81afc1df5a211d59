// Maps, tiles, stencils and sorts.
#include "inputs.h"

// RUN: saxpy --checks all --threads 64 --arg a=2 --arg n=3 --arg x=1,2,3 --arg y=10,20,30
//+ --expect y=12,24,36
kernel void saxpy(constant float &a, constant uint &n, device const float *x, device float *y,
                  uint i IN_GRID) {
    if (i < n)
        y[i] += a * x[i];
}

// RUN: transpose --checks all --groups 2,1 --group-size 8,8 --arg in=iota:20 --arg out=uninit:20
//+ --expect out=0,10,1,11,2,12,3,13,4,14,5,15,6,16,7,17,8,18,9,19
kernel void transpose(device const uint *in, device uint *out, uint2 t IN_GROUP, uint2 g GROUP) {
    const uint rows = 2, columns = 10;
    threadgroup uint tile[8][9];
    uint2 at = g * 8 + t;
    if (at.x < columns && at.y < rows)
        tile[t.y][t.x] = in[at.y * columns + at.x];
    sync();
    at = g.yx * 8 + t;
    uint value = tile[t.x][t.y];
    if (at.x < rows && at.y < columns)
        out[at.y * rows + at.x] = value;
}

// RUN: tiled_product --checks all --groups 1,1 --group-size 8,8 --arg k=5 --arg a=iota:15
//+ --arg b=iota:15 --arg c=uninit:9 --expect c=90,100,110,240,275,310,390,450,510
kernel void tiled_product(constant uint &k, device const float *a, device const float *b,
                          device float *c, uint2 t IN_GROUP) {
    threadgroup float left[8][4], right[4][8];
    float sum = 0;
    for (uint first = 0; first < k; first += 4) {
        if (t.x < 4)
            left[t.y][t.x] = t.y < 3 && first + t.x < k ? a[t.y * k + first + t.x] : 0;
        if (t.y < 4)
            right[t.y][t.x] = t.x < 3 && first + t.y < k ? b[(first + t.y) * 3 + t.x] : 0;
        sync();
        for (uint j = 0; j < 4; j++)
            sum += left[t.y][j] * right[j][t.x];
        sync();
    }
    if (t.x < 3 && t.y < 3)
        c[t.y * 3 + t.x] = sum;
}

// RUN: times_identity --checks all --threads 64 --group-size 64 --arg a=iota:128 --arg c=uninit:128
//+ --expect c=iota:128
kernel void times_identity(device const float *a, device float *c, uint t IN_GROUP,
                           uint s SIMDGROUP) {
    threadgroup float identity[64];
    identity[t] = t % 9 == 0;
    sync();
    simdgroup_float8x8 left, right, product;
    simdgroup_load(left, a + 64 * s, 8);
    simdgroup_load(right, identity, 8);
    simdgroup_multiply(product, left, right);
    simdgroup_store(product, c + 64 * s, 8);
}

// RUN: stencil --checks all --threads 128 --group-size 64 --arg in=iota:130 --arg out=uninit:128
//+ --expect out=iota:128
kernel void stencil(device const int *in, device int *out, uint i IN_GRID, uint t IN_GROUP) {
    threadgroup int s[66];
    s[t] = in[i];
    if (t < 2)
        s[64 + t] = in[i + 64];
    sync();
    out[i] = (s[t] + s[t + 1] + s[t + 2]) / 3 - 1;
}

// RUN: bitonic_sort --checks all --threads 128 --group-size 128 --arg out=uninit:128
//+ --expect out=iota:128
kernel void bitonic_sort(device uint *out, uint t IN_GROUP) {
    threadgroup uint s[128];
    s[t] = shuffled(t);
    for (uint size = 2; size <= 128; size *= 2) {
        for (uint stride = size / 2; stride > 0; stride /= 2) {
            sync();
            uint other = t ^ stride;
            if (other > t && (s[t] > s[other]) == ((t & size) == 0)) {
                uint kept = s[t];
                s[t] = s[other];
                s[other] = kept;
            }
        }
    }
    sync();
    out[t] = s[t];
}

// RUN: radix_sort --checks all --threads 128 --group-size 128 --arg out=uninit:128
//+ --expect out=iota:128
kernel void radix_sort(device uint *out, uint t IN_GROUP, uint lane LANE, uint s SIMDGROUP) {
    threadgroup uint keys[128], zeros[4];
    uint key = shuffled(t);
    for (uint bit = 1; bit < 128; bit *= 2) {
        uint votes = uint(ulong(simd_ballot(!(key & bit))));
        if (simd_is_first())
            zeros[s] = popcount(votes);
        sync();
        uint before = popcount(votes & ((1u << lane) - 1)), total = 0;
        for (uint other = 0; other < 4; other++) {
            before += other < s ? zeros[other] : 0;
            total += zeros[other];
        }
        keys[key & bit ? total + t - before : before] = key;
        sync();
        key = keys[t];
    }
    out[t] = key;
}

// RUN: sparse_product --checks all --threads 3 --arg starts=0,2,2,5 --arg columns=0,2,0,1,2
//+ --arg values=1,2,3,4,5 --arg x=1,10,100 --arg y=uninit:3 --expect y=201,0,543
kernel void sparse_product(device const uint *starts, device const uint *columns,
                           device const float *values, device const float *x, device float *y,
                           uint row IN_GRID) {
    float sum = 0;
    for (uint at = starts[row]; at < starts[row + 1]; at++)
        sum += values[at] * x[columns[at]];
    y[row] = sum;
}

// RUN: springs --checks all --threads 64 --group-size 64 --arg x=iota:64 --arg pull=uninit:2
//+ --expect pull=6048,6048,6048,5856,5856,5856
kernel void springs(device const float3 *x, device float3 *pull, uint t IN_GROUP) {
    threadgroup float3 bodies[64];
    bodies[t] = x[t];
    sync();
    if (t >= 2)
        return;
    float3 sum = 0;
    for (uint other = 0; other < 64; other++) {
        float3 apart = bodies[other] - bodies[t];
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += apart[axis];
    }
    pull[t] = sum;
}

// RUN: hadamard_twice --checks all --threads 64 --group-size 64 --arg x=iota:64 --expect x=iota:64
kernel void hadamard_twice(device int *x, uint t IN_GROUP) {
    threadgroup int s[64];
    int value = x[t];
    for (uint round = 0; round < 12; round++) {
        uint bit = 1 << round % 6;
        s[t] = value;
        sync();
        value = s[t ^ bit] + (t & bit ? -value : value);
        sync();
    }
    x[t] = value / 64;
}
