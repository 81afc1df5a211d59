// RUN: swizzles --threads 1 --arg v=1,2,3,4 --arg out=zeros:6 --print v --print out
#include <metal_stdlib>
using namespace metal;

// Fields that look like swizzles, one of which a vector uses too.
struct Pair {
    int xy, rgb;
    int zw() const { return xy + rgb; }
};

kernel void swizzles(device int4 *v, device int4 *out) {
    int4 a = *v;
    out[0] = a.wzyx;
    a.xw = a.yz;
    a.yz += 10;
    out[1] = a;
    a.zw.y = 7;
    a.wzy.yz = int2(8, 9);
    a.yx[1] = 5;
    out[2] = a;
    Pair pair = {20, 30};
    out[3] = int4(pair.xy, pair.zw(), a.xy);
    out[4] = int4(a.rgb, (a + 1)[2]);
    int4 short_list = {1, 2, 3};
    out[5] = short_list;
    v->zx = v->xz;
}
