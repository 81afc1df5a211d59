// FAULT: softmax --threads 64 --group-size 64 --arg x=ones:64 --arg mask=-inf --checks nan
// RUN: softmax --threads 64 --group-size 64 --arg x=ones:64 --arg mask=0 --checks all,nan --expect x=ones:64
// `all` leaves it out.
// RUN: softmax --threads 64 --group-size 64 --arg x=ones:64 --arg mask=-inf --checks all
// FAULT: travel --threads 2 --arg x=4,-1 --arg way=0 --arg h=zeros:8 --arg b=zeros:2 --checks nan
// FAULT: travel --threads 2 --arg x=4,-1 --arg way=1 --arg h=zeros:8 --arg b=zeros:2 --checks nan
// FAULT: travel --threads 2 --arg x=4,-1 --arg way=2 --arg h=zeros:8 --arg b=zeros:2 --checks nan
// FAULT: travel --threads 2 --arg x=4,-1 --arg way=3 --arg h=zeros:8 --arg b=zeros:2 --checks nan
// FAULT: travel --threads 2 --arg x=4,-1 --arg way=4 --arg h=zeros:8 --arg b=zeros:2 --checks nan
// FAULT: travel --threads 2 --arg x=4,-1 --arg way=5 --arg h=zeros:8 --arg b=zeros:2 --checks nan
// A NaN that is dropped is no fault, nor is one that came from a buffer.
// RUN: travel --threads 2 --arg x=4,-1 --arg way=6 --arg h=zeros:8 --arg b=zeros:2 --checks nan --print x
// RUN: travel --threads 2 --arg x=4,nan --arg way=2 --arg h=zeros:8 --arg b=zeros:2 --checks nan --print x
// FAULT: logarithm --threads 1 --arg x=-1,-1,1 --arg pair=0 --checks nan
#include <metal_stdlib>
using namespace metal;

kernel void softmax(device float *x, constant float &mask, uint i [[thread_position_in_grid]]) {
    threadgroup float sums[2];
    float score = x[i] + mask;
    float shifted = score - simd_max(score);
    float sum = simd_sum(exp(shifted));
    if (i % 32 == 0)
        sums[i / 32] = sum;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    x[i] = 64 / (sums[0] + sums[1]);
}

kernel void travel(device float *x, constant int &way, device half4 *h, device bfloat *b,
                   uint i [[thread_position_in_grid]]) {
    float root = sqrt(x[i]);
    if (way == 0)
        h[i] = half4(1, 2, -abs(root), 4) * 2;
    if (way == 1)
        b[i] = bfloat(simd_shuffle_xor(root, 1));
    if (way == 2) {
        float kept[4] = {};
        kept[way + i] = root;
        x[i] = kept[3] + kept[way];
    }
    if (way == 3) {
        float sum = 0;
        for (int n = 0; n < way; n++)
            sum += n == 1 ? root : 1;
        x[i] = sum;
    }
    if (way == 4)
        atomic_fetch_add_explicit((device atomic_float *)x, root, memory_order_relaxed);
    if (way == 5) {
        threadgroup half4 tile[2];
        tile[i] = half4(1, root, 3, 4);
        threadgroup_barrier(mem_flags::mem_threadgroup);
        h[i] = tile[1 - i];
    }
    if (way == 6)
        x[i] = fmax(root, 0.0f) + (isnan(root) ? 7 : root);
}

kernel void logarithm(device float *x, device uint *pair) {
    float y = log(x[0]);
    x[0] = exp(y) + 1;
    x[1] = x[1] < 0 ? NAN : 1;
    *pair = as_type<uint>(half2(sqrt(-abs(x[2])), 1));
}
