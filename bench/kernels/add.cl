kernel void add(global const float *a, global const float *b, global float *out, uint n) {
    size_t i = get_global_id(1) * n + get_global_id(0);
    out[i] = a[i] + b[i];
}
