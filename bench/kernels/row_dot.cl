kernel void row_dot(global const float *a, global const float *b, global float *out, uint n) {
    size_t row = get_global_id(0);
    float sum = 0;
#pragma unroll 4
    for (size_t k = 0; k < n; k++)
        sum += a[row * n + k] * b[k];
    out[row] = sum;
}
