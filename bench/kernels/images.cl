kernel void blur(read_only image2d_t in, write_only image2d_t out) {
    const int2 p = (int2)(get_global_id(0), get_global_id(1)), last = get_image_dim(in) - 1;
    float4 sum = 0;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++)
            sum += read_imagef(in, clamp(p + (int2)(x, y), (int2)0, last));
    write_imagef(out, p, sum / 25);
}

constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;

kernel void resize(read_only image2d_t in, write_only image2d_t out) {
    const int2 p = (int2)(get_global_id(0), get_global_id(1));
    const float2 size = convert_float2(get_image_dim(out));
    write_imagef(out, p, read_imagef(in, smooth, (convert_float2(p) + 0.5f) / size));
}
