// <MetalPerformanceShaders/MetalPerformanceShaders.h>: the plain structs that kernels share with
// the framework's ray intersector. It is compiled only when it is included.
#pragma once
#include <metal_stdlib>

typedef packed_float3 MPSPackedFloat3;

struct MPSAxisAlignedBoundingBox {
    float3 min, max;
};

struct MPSRayOriginDirection {
    float3 origin, direction;
};
struct MPSRayPackedOriginDirection {
    packed_float3 origin, direction;
};
struct MPSRayOriginMinDistanceDirectionMaxDistance {
    packed_float3 origin;
    float minDistance;
    packed_float3 direction;
    float maxDistance;
};
struct MPSRayOriginMaskDirectionMaxDistance {
    packed_float3 origin;
    uint mask;
    packed_float3 direction;
    float maxDistance;
};

struct MPSIntersectionDistance {
    float distance;
};

// Each of the others has its name's fields, and comes with and without coordinates.
#define __FOIL_INTERSECTIONS(name, ...)                                                            \
    struct MPSIntersectionDistance##name {                                                         \
        float distance;                                                                            \
        uint __VA_ARGS__;                                                                          \
    };                                                                                             \
    struct MPSIntersectionDistance##name##Coordinates {                                            \
        float distance;                                                                            \
        uint __VA_ARGS__;                                                                          \
        float2 coordinates;                                                                        \
    };
__FOIL_INTERSECTIONS(PrimitiveIndex, primitiveIndex)
__FOIL_INTERSECTIONS(PrimitiveIndexBufferIndex, primitiveIndex, bufferIndex)
__FOIL_INTERSECTIONS(PrimitiveIndexInstanceIndex, primitiveIndex, instanceIndex)
__FOIL_INTERSECTIONS(PrimitiveIndexBufferIndexInstanceIndex, primitiveIndex, bufferIndex,
                     instanceIndex)
#undef __FOIL_INTERSECTIONS
