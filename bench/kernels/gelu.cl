kernel void gelu(global const float *a, global const float *b, global float *out, uint n) {
    size_t i = get_global_id(0);
    float x = a[i], y = b[i];
    out[i] = 0.5f * x * (1 + tanh(0.7978846f * (x + 0.044715f * x * x * x))) +
             y / (1 + exp(-1.702f * y));
}
