// FAULT: spin --threads 256 --group-size 64 --option timeout=0.1 --arg flag=0 --arg step=2
// FAULT: spin --threads 256 --group-size 64 --option timeout=0.1 --arg flag=0 --arg step=1
// RUN: spin --threads 256 --group-size 64 --arg flag=1 --arg step=1 --print flag
#include <metal_stdlib>
using namespace metal;

kernel void spin(device atomic_uint *flag, constant uint &step) {
    for (uint i = 0; i != 7; i += step) {
    }
    while (atomic_load_explicit(flag, memory_order_relaxed) == 0) {
    }
}
