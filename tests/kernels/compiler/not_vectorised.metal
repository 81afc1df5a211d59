// Kernels that the vectoriser does not take still run, and give the right result.
// INTERPRETED: jumps_into_loop long_chain
// RUN: jumps_into_loop --threads 5 --arg out=zeros:5 --print out
// RUN: long_chain --threads 3 --arg out=zeros:3 --arg n=400 --print out

// Duff's device, which adds 1 + 2 + ... + (i + 1).
kernel void jumps_into_loop(device uint *out, uint i [[thread_position_in_grid]]) {
    uint n = i + 1, sum = 0;
    switch (n % 2) {
    case 0:
        do {
            sum += n--;
        case 1:
            sum += n--;
        } while (n > 0);
    }
    out[i] = sum;
}

// A value takes 320 iterations to pass down the chain, and as many sweeps to be seen to vary.
struct link { uint value = 0; };
template <typename T> struct four { T a, b, c, d; };

static uint shift(thread link &chain, uint in) {
    const uint out = chain.value;
    chain.value = in;
    return out;
}

template <typename T> uint shift(thread four<T> &chain, uint in) {
    return shift(chain.d, shift(chain.c, shift(chain.b, shift(chain.a, in))));
}

kernel void long_chain(device uint *out, constant uint &n, uint i [[thread_position_in_grid]]) {
    four<four<four<four<link>>>> first;
    four<four<four<link>>> second;
    uint sum = 0;
    for (uint step = 0; step < n; step++)
        sum += shift(second, shift(first, i));
    out[i] = sum;
}
