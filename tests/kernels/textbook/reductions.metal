// Reductions and scans.
#include "inputs.h"

// RUN: tree_sum --checks all --threads 256 --group-size 128 --arg in=iota:200 --arg n=200
//+ --arg out=uninit:2 --expect out=8128,11772
kernel void tree_sum(device const uint *in, constant uint &n, device uint *out, uint i IN_GRID,
                     uint t IN_GROUP, uint g GROUP) {
    threadgroup uint s[128];
    s[t] = i < n ? in[i] : 0;
    sync();
    for (uint d = 64; d > 0; d /= 2) {
        if (t < d)
            s[t] += s[t + d];
        sync();
    }
    if (t == 0)
        out[g] = s[0];
}

// RUN: two_level_sum --checks all --threads 96 --group-size 96 --arg in=iota:96 --arg out=uninit:1
//+ --expect out=4560
kernel void two_level_sum(device const float *in, device float *out, uint t IN_GROUP,
                          uint lane LANE, uint s SIMDGROUP) {
    threadgroup float partial[32];
    float sum = simd_sum(in[t]);
    if (lane == 0)
        partial[s] = sum;
    sync();
    if (s != 0)
        return;
    // The elements past the third are read unwritten, and dropped.
    sum = simd_sum(select(0.0f, partial[lane], lane < 3));
    if (lane == 0)
        *out = sum;
}

// RUN: grid_stride_sum --checks all --threads 128 --group-size 64 --arg in=iota:1000 --arg out=0
//+ --expect out=499500
kernel void grid_stride_sum(device const uint *in, device atomic_uint *out, uint i IN_GRID,
                            uint lane LANE, uint stride [[threads_per_grid]]) {
    uint sum = 0;
    for (; i < 1000; i += stride)
        sum += in[i];
    for (ushort d = 16; d > 0; d /= 2)
        sum += simd_shuffle_down(sum, d);
    if (lane == 0)
        atomic_fetch_add_explicit(out, sum, RELAXED);
}

// RUN: arg_max --checks all --threads 128 --group-size 128 --arg out=uninit:1 --expect out=127,100
struct Best {
    uint value;
    uchar index;
};
kernel void arg_max(device Best *out, uint t IN_GROUP) {
    threadgroup Best s[128];
    s[t] = Best{shuffled(t), uchar(t)};
    for (uint d = 64; d > 0; d /= 2) {
        sync();
        if (t < d && s[t + d].value > s[t].value)
            s[t] = s[t + d];
    }
    if (t == 0)
        *out = s[0];
}

// RUN: hillis_steele_scan --checks all --threads 64 --group-size 64 --arg x=ones:64
//+ --expect x=iota:64
kernel void hillis_steele_scan(device uint *x, uint t IN_GROUP) {
    threadgroup uint s[2][64];
    uint now = 0;
    s[now][t] = t > 0 ? x[t - 1] : 0;
    threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
    for (uint d = 1; d < 64; d *= 2, now ^= 1) {
        s[now ^ 1][t] = s[now][t] + (t >= d ? s[now][t - d] : 0);
        sync();
    }
    x[t] = s[now][t];
}

// RUN: blelloch_scan --checks all --threads 64 --group-size 64 --arg x=ones:128 --expect x=iota:128
kernel void blelloch_scan(device uint *x, uint t IN_GROUP) {
    threadgroup uint s[128];
    s[2 * t] = x[2 * t];
    s[2 * t + 1] = x[2 * t + 1];
    for (uint step = 1; step < 128; step *= 2) {
        sync();
        if (t < 64 / step)
            s[step * (2 * t + 2) - 1] += s[step * (2 * t + 1) - 1];
    }
    if (t == 0)
        s[127] = 0;
    for (uint step = 64; step > 0; step /= 2) {
        sync();
        if (t < 64 / step) {
            uint left = step * (2 * t + 1) - 1, right = left + step, old = s[left];
            s[left] = s[right];
            s[right] += old;
        }
    }
    sync();
    x[2 * t] = s[2 * t];
    x[2 * t + 1] = s[2 * t + 1];
}

// RUN: shuffle_scan --checks all --threads 96 --group-size 96 --arg x=ones:96 --expect x=iota:96
kernel void shuffle_scan(device uint *x, uint t IN_GROUP, uint lane LANE, uint s SIMDGROUP) {
    threadgroup uint totals[3];
    uint sum = x[t];
    for (ushort d = 1; d < 32; d *= 2) {
        uint below = simd_shuffle_up(sum, d);
        if (lane >= d)
            sum += below;
    }
    uint total = simd_broadcast(sum, 31);
    if (lane == 0)
        totals[s] = total;
    sync();
    for (uint earlier = 0; earlier < s; earlier++)
        sum += totals[earlier];
    x[t] = sum - x[t];
}

// RUN: softmax --checks all --threads 64 --group-size 64 --arg x=0,1,2,3 --rtol 1e-5
//+ --expect x=0.0320586,0.08714432,0.2368828,0.6439143
kernel void softmax(device float *x, uint t IN_GROUP, uint lane LANE, uint s SIMDGROUP) {
    threadgroup float most[2], sums[2];
    float value = t < 4 ? x[t] : -FLT_MAX, top = simd_max(value);
    if (lane == 0)
        most[s] = top;
    sync();
    float e = t < 4 ? exp(value - max(most[0], most[1])) : 0, sum = simd_sum(e);
    if (lane == 0)
        sums[s] = sum;
    sync();
    if (t < 4)
        x[t] = e / (sums[0] + sums[1]);
}

// RUN: mean_and_variance --checks all --threads 64 --group-size 64 --arg x=iota:64
//+ --arg out=uninit:2 --rtol 1e-5 --expect out=31.5,341.25
kernel void mean_and_variance(device const float *x, device float *out, uint t IN_GROUP,
                              uint lane LANE, uint s SIMDGROUP) {
    threadgroup float partial[2];
    float value = x[t];
    for (int pass = 0; pass < 2; pass++) {
        float sum = pass ? value * value : value;
        for (ushort mask = 16; mask > 0; mask /= 2)
            sum += simd_shuffle_xor(sum, mask);
        if (lane == 0)
            partial[s] = sum;
        sync();
        float mean = (partial[0] + partial[1]) / 64;
        sync();
        value -= mean;
        if (t == 0)
            out[pass] = mean;
    }
}

// RUN: histogram --checks all --threads 256 --group-size 64 --arg out=zeros:5
//+ --expect out=52,52,52,50,50
kernel void histogram(device atomic_uint *out, uint i IN_GRID, uint t IN_GROUP) {
    threadgroup atomic_uint bins[5];
    for (uint b = t; b < 5; b += 64)
        atomic_store_explicit(bins + b, 0, RELAXED);
    sync();
    atomic_fetch_add_explicit(bins + shuffled(i) % 5, 1, RELAXED);
    sync();
    for (uint b = t; b < 5; b += 64)
        if (uint count = atomic_load_explicit(bins + b, RELAXED))
            atomic_fetch_add_explicit(out + b, count, RELAXED);
}
