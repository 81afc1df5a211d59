#!/bin/sh
# A small launch starts on one thread, and gets the other cores once it runs long.
. "${top_srcdir:?}/tests/cli/tap.sh"
[ "$(nproc)" -ge 2 ] || exit 77

cat >wait.metal <<'END'
#include <metal_stdlib>
using namespace metal;
kernel void meet(device atomic_uint *arrived, uint group [[threadgroup_position_in_grid]]) {
    const uint both = (atomic_fetch_add_explicit(arrived, 1, memory_order_relaxed) | 1) + 1;
    while (atomic_load_explicit(arrived, memory_order_relaxed) < both) {}
}
END

for executor in interpreter pocl; do
    says "two threadgroups wait for each other, $executor" 0 "time = " foil run wait.metal meet \
        --option "executor=$executor" --groups 2 --group-size 1 --arg arrived=0 --repeat 20
done
