kernel void matmul_naive(global const float *a, global const float *b, global float *out, uint n) {
    size_t x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
#pragma unroll 4
    for (size_t k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sum;
}
