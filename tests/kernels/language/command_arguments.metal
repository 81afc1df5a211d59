// RUN: prepare --threads 1 --arg count=130 --arg dispatch=zeros:1 --arg draw=zeros:1
//+ --arg patch=zeros:1 --print dispatch --print draw --print patch
#include <metal_stdlib>
using namespace metal;

struct MTLStageInRegionIndirectArguments {
    uint32_t stageInOrigin[3], stageInSize[3];
};

static_assert(sizeof(MTLDispatchThreadsIndirectArguments) == 24, "");
static_assert(sizeof(MTLDrawPrimitivesIndirectArguments) == 16, "");
static_assert(sizeof(MTLDrawPatchIndirectArguments) == 16, "");
static_assert(sizeof(MTLIndirectCommandBufferExecutionRange) == 8, "");
static_assert(sizeof(MTLQuadTessellationFactorsHalf) == 12, "");

kernel void prepare(constant uint &count, device MTLDispatchThreadgroupsIndirectArguments &dispatch,
                    device MTLDrawIndexedPrimitivesIndirectArguments *draw,
                    device MTLTriangleTessellationFactorsHalf *patch) {
    dispatch = {{(count + 63) / 64, 1, 1}};
    draw->indexCount = 6;
    draw->instanceCount = count;
    draw->baseVertex = -4;
    patch->edgeTessellationFactor[1] = 2.5;
    patch->insideTessellationFactor = 8;
}
