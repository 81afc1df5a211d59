#include <metal_stdlib>
using namespace metal;

enum Mode { Off, Fast = 3 };
struct Base { short id; };
struct Ray : Base { float2 origin; bool hit; Mode mode; int sign : 3; uint level : 9; };
struct Params { float scale; uint count; };

struct Counter {
    int total;
    void add(int step) {
        total += step; // method
    }
};

static void bump(thread float &value, float by) {
    value += by; // reference
}

kernel void scalars(uint i [[thread_position_in_grid]]) {
    char small = -2;
    ulong large = 0xffffffffffffffff;
    half third = 1.0h / 3.0h;
    bfloat coarse = 1.5bf;
    float later;
    const int negative = -int(i); // scalars
    later = 1;
}

kernel void aggregates(uint i [[thread_position_in_grid]]) {
    int3 v = int3(i, 2, 3);
    packed_half2 pair = half2(0.5h, 4);
    float2x2 m = float2x2(7.0f);
    array<uchar, 2> bytes = {1, 255};
    int grid[2][2] = {{1, 2}, {3, 4}};
    grid[i][1] = 9;
    Ray ray = {};
    ray.id = 5, ray.origin.y = i, ray.hit = true, ray.mode = Fast, ray.sign = -3, ray.level = 300; // aggregates
}

kernel void pointers(device float *x, constant Params &p, uint i [[thread_position_in_grid]]) {
    threadgroup int tile[2];
    tile[i] = 10 + i;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    float own = 2;
    device float *next = x + i + 2, *none = nullptr;
    device char *byte = (device char *)x + 5;
    threadgroup int *slot = &tile[i];
    thread float *mine = &own;
    device float &past = x[100]; // pointers
}

kernel void calls(device float *out, uint i [[thread_position_in_grid]]) {
    float sum = i;
    bump(sum, 0.5f);
    bump(sum, 2);
    Counter counter = {40};
    counter.add(2);
    out[i] = sum + counter.total;
}

kernel void flow(device int *out, uint i [[thread_position_in_grid]]) {
    int n = 0;
    for (int k = 0; k < 2; k++) { // header
        int n = 10 * k; // shadow
        if (i == 1 && k == 1) break; // guard
    }
    n = i > 0 // first
        ? out[0] + 7
        : out[0] + 8;
    if (i == 7)
        n = 0; // never
}

kernel void fused(device float *out, constant float &a, constant float &c) {
    float product = a * a;
    float unused = product * 2;
    out[0] = product - c; // fused
}

kernel void unused(constant int &n) {
    int ratio = 1 / n; // unused
}

kernel void positions(uint2 at [[thread_position_in_grid]]) {
    uint sum = at.x + at.y; // positions
    os_log_default.log("sum %u", sum); // log
}
