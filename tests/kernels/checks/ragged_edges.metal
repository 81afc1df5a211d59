// A report names the right thread in an edge group, however its rows are packed into SIMD-groups.
// FAULT: stray --threads 45,7,3 --group-size 40,3,2 --arg culprit=43,5,2 --arg out=0
// FAULT: stray --threads 45,7,3 --group-size 12,5,2 --arg culprit=44,3,1 --arg out=0
// FAULT: stray --threads 45,7,3 --group-size 7,7,2 --arg culprit=40,6,1 --arg out=0
#include <metal_stdlib>
using namespace metal;

kernel void stray(constant packed_uint3 &culprit, device uint *out,
                  uint3 at [[thread_position_in_grid]]) {
    if (all(at == uint3(culprit)))
        out[at.x] = 1;
}
