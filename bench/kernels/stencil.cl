kernel void stencil(global const float *a, global const float *b, global float *out, uint n) {
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        return;
    size_t i = y * n + x;
    out[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}
