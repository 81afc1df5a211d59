kernel void softmax(global const float *a, global const float *b, global float *out, uint n) {
    local float maxima[256], sums[256];
    size_t t = get_local_id(0);
    a += get_group_id(0) * n;
    out += get_group_id(0) * n;

    float largest = -FLT_MAX;
    for (size_t i = t; i < n; i += 256)
        largest = max(largest, a[i]);
    maxima[t] = largest;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint step = 128; step > 0; step >>= 1) {
        if (t < step)
            maxima[t] = max(maxima[t], maxima[t + step]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    largest = maxima[0];

    float sum = 0;
    for (size_t i = t; i < n; i += 256) {
        float e = exp(a[i] - largest);
        out[i] = e;
        sum += e;
    }
    sums[t] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint step = 128; step > 0; step >>= 1) {
        if (t < step)
            sums[t] += sums[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float scale = 1 / sums[0];

    for (size_t i = t; i < n; i += 256)
        out[i] *= scale;
}
