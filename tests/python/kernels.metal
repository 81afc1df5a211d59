#include <metal_stdlib>
using namespace metal;

#define INDEX uint i [[thread_position_in_grid]]

kernel void saxpy(constant float &a, device const float *x, device float *y, INDEX) {
    y[i] += a * x[i];
}

kernel void both(device float *x, device float *y, INDEX) {
    x[i] += 1;
    y[i] += 2;
}

kernel void numbers(constant uchar &small, constant long &large, constant half &h,
                    constant bool &flag, constant uint2 &pair, constant int *list,
                    device long *out) {
    const long values[] = {small, large, long(h * 4), flag, pair.x, pair.y, list[2]};
    for (int n = 0; n < 7; n++)
        out[n] = values[n];
}

struct Inner { short tag; };
struct Params { uchar mode; float3 offset; float2x2 turn; Inner inner[2]; };

kernel void members(constant Params *p, device float *out, INDEX) {
    out[i] = p[i].mode + 10 * p[i].offset.z + 100 * p[i].turn[1][0] + 1000 * p[i].inner[1].tag;
}

kernel void lengths(device const float3 *v, device float *out, INDEX) {
    out[i] = v[i].x + v[i].y + v[i].z;
}

struct Table { device const float *from; device float *to; };

kernel void follow(constant Table &table, INDEX) {
    table.to[i] = table.from[i] + 1;
}

kernel void reverse(device int *x, threadgroup int *scratch, uint t [[thread_index_in_threadgroup]],
                    uint n [[threads_per_threadgroup]], INDEX) {
    scratch[t] = x[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    x[i] = scratch[n - 1 - t];
}

kernel void place(device uint *out, uint2 at [[thread_position_in_grid]],
                  uint2 size [[threads_per_grid]]) {
    out[at.y * size.x + at.x] = 10 * at.y + at.x;
}

kernel void racy(device int *x, INDEX) {
    x[0] = int(i);
}

kernel void spin(device atomic_int *state) {
    atomic_store_explicit(&state[0], 1, memory_order_relaxed);
    while (atomic_load_explicit(&state[1], memory_order_relaxed) == 0) {}
}

constant int count [[function_constant(0)]];
constant float2 scale [[function_constant(1)]];

struct Tally { device float *to; int calls; };

kernel void tally(device Tally &tally) {
    tally.to[0] = 5;
    tally.calls *= 2;
}

kernel void fixed(device float *out) {
    out[0] = count * scale.y;
}

kernel void wide(device long4 *x, INDEX) {
    x[i] += 1;
}

kernel void corner(device const float3x3 *m, device float *out) {
    out[0] = m[0][2][2];
}
