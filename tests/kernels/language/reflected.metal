// RUN: OpenCL_count --threads 300 --arg __local_n=0 --print __local_n
// RUN: twice --threads 2 --arg o.to=zeros:2 --arg o.from=3,4 --print o.to
// RUN: positions --groups 2 --group-size 2 --arg out=zeros:4 --print out
// RUN: layouts --threads 1 --arg out=zeros:6 --print out
#include <MetalPerformanceShaders/MetalPerformanceShaders.h>
#include <metal_stdlib>

// Nothing else needs the atomic's layout, and the names hold words of clang's.
kernel void OpenCL_count(device metal::atomic_uint *__local_n) {
    metal::atomic_fetch_add_explicit(__local_n, 1, metal::memory_order_relaxed);
}

template <typename T, int First> struct Operands {
    device T *to [[buffer(First)]];
    device const T *from [[buffer(First + 1)]];
};
template <typename T> kernel void doubled(Operands<T, 3> o, uint i [[thread_position_in_grid]]) {
    o.to[i] = 2 * o.from[i];
}
template [[host_name("twice")]] kernel void doubled<float>(Operands<float, 3>, uint);

// Two members of one name on one line.
struct InGrid { uint i [[thread_position_in_grid]]; }; struct InGroup { uint i [[thread_index_in_threadgroup]]; };
kernel void positions(device uint *out, InGroup inner, InGrid outer) {
    out[outer.i] = inner.i;
}

struct [[gnu::aligned(32)]] Aligned { float a; };
#pragma pack(push, 1)
struct Tight { char a; int b; };
#pragma pack(pop)
struct Shared { vector_float2 at; matrix_float2x2 turn; };
METAL_FUNC uint same(uint x, metal::memory_order how) METAL_CONST_ARG(how) METAL_VALID_STORE_ORDER(how) { return x; }

kernel void layouts(device uint *out) {
    out[0] = sizeof(Aligned);
    out[1] = sizeof(Tight);
    out[2] = sizeof(Shared);
    out[3] = sizeof(MPSRayOriginMinDistanceDirectionMaxDistance);
    out[4] = sizeof(MPSIntersectionDistancePrimitiveIndexCoordinates);
    // Just above half way from 1 to the next bfloat, and on it once rounded to a float.
    out[5] = same(as_type<ushort>(1.00390626bf), metal::memory_order_relaxed);
}
