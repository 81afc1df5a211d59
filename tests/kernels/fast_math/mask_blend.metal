// The blend becomes (score + 1e10) * m - 1e10, which loses the score.
// RUN: blend --threads 2 --arg score=1,1 --arg keep=1,0 --print score
// RUN: blend --threads 2 --arg score=1,1 --arg keep=1,0 --checks all --print score
// RUN: blend --threads 2 --arg score=1,1 --arg keep=1,0 --checks all --math safe --print score
// RUN: additive --threads 2 --arg score=1,1 --arg keep=1,0 --checks all --print score
// RUN: fixed --threads 2 --arg score=1,1 --arg keep=1,0 --checks all --print score
#include <metal_stdlib>
using namespace metal;

kernel void blend(device float *score, device const float *keep, uint i [[thread_position_in_grid]]) {
    float m = keep[i];
    score[i] = score[i] * m + -1e10f * (1.0f - m);
}

kernel void additive(device float *score, device const float *keep, uint i [[thread_position_in_grid]]) {
    score[i] = score[i] + (1.0f - keep[i]) * -1e10f;
}

kernel void fixed(device float *score, device const float *keep, uint i [[thread_position_in_grid]]) {
    score[i] = keep[i] != 0 ? score[i] : -1e10f;
}
