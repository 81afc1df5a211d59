kernel void reduce(global const float *a, global const float *b, global float *out, uint n) {
    local float partial[256];
    size_t t = get_local_id(0);
    partial[t] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint step = 128; step > 0; step >>= 1) {
        if (t < step)
            partial[t] += partial[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        out[get_group_id(0)] = partial[0];
}
