// An atomic may use the word that holds a buffer's last bytes, but no word after it.
// RUN: set --threads 1 --arg h=zeros:3 --arg word=1 --print h
// RUN: count --threads 4000 --group-size 32 --arg halves=zeros:3 --print halves
// RUN: count --threads 4000 --group-size 32 --arg halves=zeros:3 --print halves --checks all
// FAULT: set --threads 1 --arg h=zeros:3 --arg word=2 --print h
#include <metal_stdlib>
using namespace metal;

kernel void set(device half *h, constant uint &word) {
    atomic_fetch_or_explicit((device atomic_uint *)h + word, uint(as_type<ushort>(1.0h)),
                             memory_order_relaxed);
}

kernel void count(device ushort *halves) {
    device atomic_uint *word = (device atomic_uint *)halves + 1;
    atomic_fetch_add_explicit(word, 1, memory_order_relaxed);
}
