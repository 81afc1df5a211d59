kernel void histogram(global const float *a, global const float *b, global float *out, uint n) {
    local uint bins[256];
    size_t i = get_global_id(0), t = get_local_id(0);
    bins[t] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[(uint)((a[i] + 2) * 63)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = bins[t];
}
