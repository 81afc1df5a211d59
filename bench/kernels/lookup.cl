kernel void lookup(global const float *a, global const float *b, global float *out, uint n) {
    size_t i = get_global_id(0);
    out[i] = b[(uint)((a[i] + 2) * 1024)];
}
