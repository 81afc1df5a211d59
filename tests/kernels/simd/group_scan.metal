// A scan of 64-bit values over three sub-groups, the last of them short.
// RUN: scan --threads 69 --group-size 69 --arg out=zeros:3 --print out
#include <foil/kernel.h>

kernel void scan(device ulong *out, uint t [[thread_position_in_grid]]) {
    threadgroup ulong scratch[32];
    const ulong sum = foil::group_scan(foil::plus(), (1UL << 32) + t, scratch);
    if (t % 34 == 0)
        out[t / 34] = sum;
}
