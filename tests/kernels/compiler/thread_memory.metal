// Thread variables of every width, indexed by values that only a launch knows, copied whole, and
// reached through pointers that were stored.
// RUN: mix --threads 3 --arg at=2 --arg out=zeros:15 --print out
#include <metal_stdlib>
using namespace metal;

struct Large {
    ulong wide[200];
    uchar bytes[5];
    short shorts[3];
};

struct Bits {
    uint low : 3;
    int middle : 14;
    ulong high : 23;
};

kernel void mix(constant uint &at, device long *out, uint i [[thread_position_in_grid]]) {
    Large first = {};
    first.wide[at * 50] = (1ul << 40) + i;
    first.bytes[at + i] = 7;
    first.shorts[at] = -short(i + 1);
    Large second = first;

    int a = 1, b = 2;
    thread int *choices[2] = {&a, &b};
    *choices[(at + i) % 2] += 10;

    Bits bits = {at + 5, -3, 1ul << 22};
    bits.low += i;
    bits.middle *= int(i);

    int2 left = int2(1, 2), right = int2(3, 4);
    int2 chosen = i == 1 ? left : right;

    out += 5 * i;
    out[0] = second.wide[100] + second.wide[at];
    out[1] = second.bytes[3] + second.shorts[2];
    out[2] = 100 * a + b;
    out[3] = long(bits.high) + 100 * bits.low + bits.middle;
    out[4] = chosen.x + chosen[at - 1];
}
