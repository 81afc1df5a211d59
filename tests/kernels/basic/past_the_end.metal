// FAULT: shift --threads 4 --arg in=1,2,3,4 --arg out=ones:4 --print out
kernel void shift(device const int *in, device int *out, uint i [[thread_position_in_grid]]) {
    out[i] = in[i + 1];
}
