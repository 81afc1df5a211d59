// A division by zero is a fault only if something uses its result.
// RUN: plain --threads 1 --checks all --arg n=0 --arg out=5 --print out
// FAULT: fused --threads 1 --checks all --arg n=0 --arg out=5
template <bool Fused>
kernel void copy(device float *out, constant int &n, uint i [[thread_position_in_grid]]) {
    device float *other = out + int(i) % n;
    *out = Fused ? *other : 1;
}
template [[host_name("plain")]] kernel void copy<false>(device float *, constant int &, uint);
template [[host_name("fused")]] kernel void copy<true>(device float *, constant int &, uint);
