#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ < 310
typedef half bfloat;
#endif

struct Particle {
    float3 position;
    uchar kind;
    half mass[2];
    long id;
};

// Changes only `f`, so the others show what the command line put in them.
kernel void types(device float *f, device half *h, device bfloat *bf, device char *c,
                  device ushort *us, device int *i, device long *l, device ulong *ul,
                  device bool *flag, device float3 *v, device float2x3 *m, device Particle *p,
                  device void *raw, threadgroup float *scratch, uint at [[thread_position_in_grid]]) {
    f[at] += sizeof *m / 32;
}

constant int base [[function_constant(3)]];
constant float2 pair [[function_constant(4)]];

#ifndef OFFSET
#define OFFSET 0
#endif

kernel void shape(device int *out, uint3 at [[thread_position_in_grid]],
                  uint3 grid [[threads_per_grid]], uint3 size [[threads_per_threadgroup]]) {
    if (all(at == 0)) {
        out[0] = grid.x * 100 + grid.y * 10 + grid.z;
        out[1] = size.x * 100 + size.y * 10 + size.z;
        out[2] = base + int(pair.x * pair.y) + OFFSET;
    }
}
