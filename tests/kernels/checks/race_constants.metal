// A launch may not write what it reads as `constant`, even in one thread.
// FAULT: stale --threads 1 --checks all --arg from=0 --arg in=iota:4 --arg out=same:in
// RUN: stale --threads 1 --checks all --arg from=3 --arg in=iota:4 --arg out=same:in --expect in=7,3,2,3
// RUN: stale --threads 1 --checks all --arg from=0 --arg in=iota:4 --arg out=zeros:2 --expect out=7,0
// RUN: in_place --threads 4 --checks all --arg in=iota:4 --arg out=same:in --expect in=1,2,3,4
kernel void stale(constant uint &from, constant uint *in, device uint *out) {
    out[0] = 7;
    out[1] = in[from];
}

kernel void in_place(constant uint *in, device uint *out, uint i [[thread_position_in_grid]]) {
    out[i] = in[i] + 1;
}
