#define TILE 16

kernel void matmul_tiled(global const float *a, global const float *b, global float *out, uint n) {
    local float left[TILE][TILE], right[TILE][TILE];
    size_t x = get_global_id(0), y = get_global_id(1);
    size_t tx = get_local_id(0), ty = get_local_id(1);
    float sum = 0;
    for (size_t start = 0; start < n; start += TILE) {
        left[ty][tx] = a[y * n + start + tx];
        right[ty][tx] = b[(start + ty) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < TILE; k++)
            sum += left[ty][k] * right[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[y * n + x] = sum;
}
