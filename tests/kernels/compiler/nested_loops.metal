// A count that is the same for all the lanes in an inner loop differs between them once it has left
// that loop, so what it is added to is no counter with a uniform step.
// RUN: sum_of_counts --threads 4 --arg out=zeros:4 --arg n=2 --print out
// RUN: walk --threads 4 --arg in=iota:16 --arg out=zeros:4 --arg n=3 --print out

kernel void sum_of_counts(device uint *out, constant uint &n, uint i [[thread_position_in_grid]]) {
    uint total = 0;
    for (uint round = 0; round < n; round++) {
        uint steps = 0;
        while (steps < i)
            steps++;
        total += steps;
    }
    out[i] = total;
}

// The same with a pointer, a difference, and a loop that `break` leaves.
kernel void walk(device const uint *in, device uint *out, constant uint &n,
                 uint i [[thread_position_in_grid]]) {
    uint left = 100 * i;
    for (uint round = 0; round < n; round++) {
        uint steps = 0;
        for (;; steps++)
            if (steps == i)
                break;
        in += steps;
        left -= steps;
    }
    out[i] = left + 1000 * *in;
}
