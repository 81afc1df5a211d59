// Padding may be undefined in a store, and a member may not.
// RUN: store --threads 1 --checks all --arg whole=1 --arg out=zeros:2 --arg vector=zeros:1
// FAULT: store --threads 1 --checks all --arg whole=0 --arg out=zeros:2 --arg vector=zeros:1
#include <metal_stdlib>
using namespace metal;

struct Item {
    float weight;
    uchar tag;
    float3 position;
};

kernel void store(constant uint &whole, device Item *out, device float3 *vector) {
    threadgroup float3 staged[2];
    staged[whole] = float3(1, 2, 3);
    vector[0] = staged[whole];

    Item item;
    item.weight = 1;
    item.position = 3;
    if (whole)
        item.tag = 2;
    out[1] = item;

    threadgroup Item shared[2];
    shared[whole].weight = 1;
    shared[whole].tag = 2;
    shared[whole].position = 3;
    out[0] = shared[whole];
}
