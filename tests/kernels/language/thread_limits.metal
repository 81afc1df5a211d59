// RUN: exact --groups 1 --arg out=0 --print out
// REFUSE: exact --groups 1 --group-size 8 --arg out=0
// REFUSE: too_many --groups 1 --group-size 1 --arg out=0
[[required_threads_per_threadgroup(4, 2, 1)]]
kernel void exact(device uint *out, uint2 size [[threads_per_threadgroup]]) {
    *out = 10 * size.x + size.y;
}

[[max_total_threads_per_threadgroup(2048)]] kernel void too_many(device uint *out) {
    *out = 1;
}
