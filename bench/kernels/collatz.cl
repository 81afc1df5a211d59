kernel void collatz(global const float *a, global const float *b, global float *out, uint n) {
    size_t i = get_global_id(0);
    uint steps = 0;
    for (uint x = (uint)((a[i] + 3) * 512); x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    out[i] = steps;
}
