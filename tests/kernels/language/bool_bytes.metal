// MLX's tests view integers as bools, copy them, and expect the same integers back on a Mac.
// RUN: copy --threads 4 --arg in=0,1,2,178 --arg out=zeros:4 --print out
static bool same(bool value) {
    return value;
}

kernel void copy(device const uchar *in, device uchar *out, uint i [[thread_position_in_grid]]) {
    reinterpret_cast<device bool *>(out)[i] = same(reinterpret_cast<device const bool *>(in)[i]);
}
