// Bytes that hold no member may be undefined in an assignment. A member may not.
// RUN: assign --threads 1 --checks all --arg whole=1 --arg out=uninit:1024
// FAULT: assign --threads 1 --checks all --arg whole=0 --arg out=uninit:1024
// RUN: set_in_place --threads 1 --checks all --arg words=uninit:2
struct Bits {
    uint a : 10, b : 10, c : 10;
};
struct Padded {
    uchar a;
    uint b;
};
struct Large {
    Padded items[200];
};
struct Empty {};
struct HasEmpty : Empty {
    Empty e;
    uint x;
};
struct Tagged {
    uint kind;
    union {
        uint small;
        float4 large;
    };
};

kernel void assign(constant uint &whole, device uint *out) {
    Bits bits;
    bits.a = bits.c = 1;
    if (whole)
        bits.b = 2;
    *(device Bits *)out = bits;

    Large large;
    for (uint i = 0; i < 199 + whole; i++)
        large.items[i].a = large.items[i].b = i;
    *(device Large *)out = large;

    Padded x, y;
    x.a = x.b = y.a = 1;
    device Padded *to = (device Padded *)out;
    *to = whole ? x : y;

    HasEmpty has_empty;
    if (whole)
        has_empty.x = 3;
    *(device HasEmpty *)out = has_empty;

    threadgroup Tagged tagged[2];
    tagged[whole].small = 4;
    tagged[1].kind = 0;
    *(device Tagged *)out = tagged[whole];
}

kernel void set_in_place(device uint *words) {
    ((device Bits *)words)->b = 5;
}
