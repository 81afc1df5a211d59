// A kernel with this many loops is cut into several functions. Each thread takes 256 * t steps.
// RUN: steps --threads 4 --arg out=zeros:4 --print out
#define FOUR(body) body body body body

kernel void steps(device uint *out, uint t [[thread_position_in_grid]]) {
    uint x = 1;
    FOUR(FOUR(FOUR(FOUR(for (uint i = 0; i < t; i++) x = x * 3 + 1;))))
    out[t] = x;
}
