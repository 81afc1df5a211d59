// What a kernel writes for a later dispatch or draw to read, laid out as in Metal's host API.
// MTLStageInRegionIndirectArguments is left out: Metal lacks it, so sources declare their own.
#pragma once
#include <foil_internal/types.h>

namespace metal {

struct MTLDispatchThreadgroupsIndirectArguments {
    uint threadgroupsPerGrid[3];
};

struct MTLDispatchThreadsIndirectArguments {
    uint threadsPerGrid[3], threadsPerThreadgroup[3];
};

struct MTLDrawPrimitivesIndirectArguments {
    uint vertexCount, instanceCount, vertexStart, baseInstance;
};

struct MTLDrawIndexedPrimitivesIndirectArguments {
    uint indexCount, instanceCount, indexStart;
    int baseVertex;
    uint baseInstance;
};

struct MTLDrawPatchIndirectArguments {
    uint patchCount, instanceCount, patchStart, baseInstance;
};

struct MTLIndirectCommandBufferExecutionRange {
    uint location, length;
};

struct MTLTriangleTessellationFactorsHalf {
    half edgeTessellationFactor[3], insideTessellationFactor;
};

struct MTLQuadTessellationFactorsHalf {
    half edgeTessellationFactor[4], insideTessellationFactor[2];
};

} // namespace metal
