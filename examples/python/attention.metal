#include <metal_stdlib>
using namespace metal;

struct Shape {
    uint queries, keys, width; // the width is at most 128
};

constant bool causal [[function_constant(0)]];

// softmax(q k' / sqrt(width)) v in one pass, with a running maximum. A SIMD-group takes one query
// of one head, and each of its lanes every 32nd column.
kernel void attention(device const float *q, device const float *k, device const float *v,
                      device float *out, constant Shape &shape,
                      uint2 group [[threadgroup_position_in_grid]],
                      uint lane [[thread_index_in_simdgroup]]) {
    const uint query = group.x, head = group.y, width = shape.width;
    const uint row = (head * shape.queries + query) * width;
    const uint keys = causal ? min(query + 1, shape.keys) : shape.keys;

    float top = -FLT_MAX, total = 0, sums[4] = {};
    for (uint key = 0; key < keys; key++) {
        const uint other = (head * shape.keys + key) * width;
        float score = 0;
        for (uint i = lane; i < width; i += 32)
            score += q[row + i] * k[other + i];
        score = simd_sum(score) * rsqrt(float(width));

        const float shrink = exp(min(top - score, 0.0f)), weight = exp(min(score - top, 0.0f));
        top = max(top, score);
        total = total * shrink + weight;
        for (uint i = lane; i < width; i += 32)
            sums[i / 32] = sums[i / 32] * shrink + weight * v[other + i];
    }
    for (uint i = lane; i < width; i += 32)
        out[row + i] = sums[i / 32] / total;
}
