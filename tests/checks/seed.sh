#!/bin/sh
# FOIL_SEED shuffles threadgroups and SIMD-groups, the same way each time.
. "${top_srcdir:?}/tests/cli/tap.sh"

cat >order.metal <<'END'
#include <metal_stdlib>
using namespace metal;
kernel void arrive(device atomic_uint *next, device uint *order, uint i [[thread_position_in_grid]]) {
    threadgroup_barrier(mem_flags::mem_none);
    if (i % 32 == 0)
        order[atomic_fetch_add_explicit(next, 1, memory_order_relaxed)] = i / 32;
}
END

# order SEED GROUP_SIZE: the 24 SIMD-groups as they ran, one on each line.
order() {
    FOIL_SEED=$1 "$FOIL" run order.metal arrive --option "executor=$executor" --threads 768 \
        --group-size "$2" --arg next=0 --arg order=zeros:24 --print order | tr ' ' '\n' | sed 1,2d
}

for executor in interpreter pocl; do
    for size in 32 768; do
        label="groups of $size, $executor"
        first=$(order 1 $size)
        prints "$label: each runs once" "$(seq 0 23)" eval 'echo "$first" | sort -n'
        succeeds "$label: the order is shuffled" test "$first" != "$(seq 0 23)"
        prints "$label: a seed repeats" "$first" order 1 $size
        succeeds "$label: seeds differ" test "$first" != "$(order 2 $size)"
    done
done
