// `mode` picks the mistake. Each lands in or near another live object.
// FAULT: stray --threads 1 --arg mode=0 --arg i=4 --arg a=zeros:4 --arg table=1,2
// FAULT: stray --threads 1 --arg mode=1 --arg i=-1 --arg a=zeros:4 --arg table=1,2
// FAULT: stray --threads 1 --arg mode=2 --arg i=4 --arg a=zeros:4 --arg table=1,2
// FAULT: stray --threads 1 --arg mode=3 --arg i=3 --arg a=zeros:4 --arg table=1,2
// FAULT: stray --threads 1 --arg mode=4 --arg i=1 --arg a=zeros:6 --arg table=1,2
// FAULT: stray --threads 1 --arg mode=5 --arg i=1 --arg a=zeros:4 --arg table=1,2
// FAULT: stray --threads 1 --arg mode=6 --arg i=0 --arg a=zeros:4 --arg table=1,2
// FAULT: stray --threads 1 --arg mode=7 --arg i=2 --arg a=zeros:4 --arg table=1,2
// FAULT: stray --threads 1 --arg mode=8 --arg i=4 --arg a=zeros:4 --arg table=1,2
// RUN: stray --threads 1 --arg mode=1 --arg i=2 --arg a=ones:4 --arg table=1,2 --checks none
//+ --print a
#include <metal_stdlib>
using namespace metal;

constant int primes[3] = {2, 3, 5};

kernel void stray(device int *a, constant int *table, constant int &mode, constant int &i) {
    threadgroup int left[4], right[4];
    int own[4] = {1, 2, 3, 4};
    right[0] = 0;
    if (mode == 0)
        left[i] = 1;
    if (mode == 1)
        a[0] = table[i];
    if (mode == 2)
        a[0] = own[i];
    if (mode == 3)
        a[0] = primes[i];
    if (mode == 4)
        ((device int4 *)a)[i] = 0;
    if (mode == 5)
        *(device int *)ulong(table + i) = 1;
    if (mode == 6)
        a[0] = *(i ? a : nullptr);
    if (mode == 7)
        (i == 2 ? right : left)[2 * i] = 1;
    if (mode == 8)
        atomic_fetch_add_explicit((device atomic_int *)a + i, 1, memory_order_relaxed);
}
