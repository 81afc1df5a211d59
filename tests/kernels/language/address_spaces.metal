// RUN: spaces --threads 1 --arg d=1,2,3,4 --arg c=5,6 --arg out=zeros:16 --print out --print d
#include <metal_stdlib>
using namespace metal;

int space(device const int &) { return 1; }
int space(constant int &) { return 2; }
int space(threadgroup const int &) { return 3; }
int space(thread const int &) { return 4; }

struct Cell {
    int values[2];

    int space() const device { return 1; }
    int space() const threadgroup { return 3; }
    int space() const thread { return 4; }
    int sum() const constant { return values[0] + values[1]; }
    device int &at(int i) device { return values[i]; }
    device Cell *next() device { return this + 1; }
    device Cell &operator=(const thread Cell &other) device = default;
};

struct Two {
    constexpr operator int() const { return 2; }
};

kernel void spaces(device Cell *d, constant Cell &c, device int *out) {
    threadgroup Cell t;
    Cell own = {{7, 8}};
    int4 spaces = {space(d->values[0]), space(c.values[0]), space(t.values[0]), space(own.values[0])};
    *(device int4 *)out = spaces;
    out[4] = d->space() * 100 + t.space() * 10 + own.space();
    out[5] = c.sum();
    out[6] = d->next()->at(1);
    d->at(0) = 9;
    d[1] = own;

    // Operands of ?: in different spaces.
    device int2 *pairs = (device int2 *)d;
    int2 local = int2(10, 11);
    *(device int2 *)(out + 8) = c.values[0] == 5 ? pairs[0] : local;
    *(device int2 *)(out + 10) = c.values[0] != 5 ? pairs[0] : int2(12, 13);
    *(device int2 *)(out + 12) = c.values[0] == 5 ? local.yx : local;

    int seven = 7;
    out[7] = c.values[0] == 5 ? seven : out[4];

    device int *last = out + 13;
    last += Two();
    *last = 14;
}
