#!/bin/sh
# The deep checks give the same reports, in the same order, on one core and on several.
. "${top_srcdir:?}/tests/cli/tap.sh"

# Of 4096 threadgroups, each from 1000 on makes the same three mistakes.
cat >mistakes.metal <<'END'
kernel void mistakes(device uint *x, device uint *y, device uint *z, uint i [[thread_position_in_grid]],
                     uint t [[thread_position_in_threadgroup]],
                     uint group [[threadgroup_position_in_grid]]) {
    threadgroup uint tile[64];
    tile[t] = i;
    x[i] = i;
    y[i] = 7;
    if (group < 1000 || t != 5)
        return;
    x[i - 64] = 0;
    y[i - 64] = 7;
    z[group] = tile[t + 64];
}
END

mistakes() {
    foil run mistakes.metal mistakes --checks all --groups 4096 --group-size 64 \
        --arg x=zeros:262144 --arg y=zeros:262144 --arg z=zeros:4096 --option "workers=$1" 2>&1 |
        grep -v '|'
}

mistakes 1 >one.txt
capture cat one.txt
also "a write races with the threadgroup before" \
    "mistakes.metal:10:15: error: [race] write of element 63941 of 'x' races with a write by another threadgroup"
also "which is named" "in thread (63941, 0, 0) of group (999, 0, 0)"
also "the same value is told apart" "mistakes.metal:11:15: warning: [race] write of element 63941 of 'y'"
prints "each mistake is counted" 3 grep -c "this happened 3096 times" one.txt
for round in 1 2 3; do
    prints "every core gives the same, round $round" "$(cat one.txt)" mistakes 0
done
