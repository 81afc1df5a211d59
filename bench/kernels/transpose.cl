kernel void transpose(global const float *a, global const float *b, global float *out, uint n) {
    size_t x = get_global_id(0), y = get_global_id(1);
    out[x * n + y] = a[y * n + x];
}
