// Some devices refuse more than 8 KiB of variables for a thread.
// RUN: over --threads 1 --checks all --arg x=9 --expect x=9
// RUN: within --threads 1 --checks all --arg x=9 --expect x=18
template <int Count> static int look_up(int at) {
    int table[Count];
    for (int i = 0; i < Count; i++)
        table[i] = i;
    return table[at];
}

kernel void over(device int *x) {
    *x = look_up<2049>(*x);
}

// Two calls can use the same stack.
kernel void within(device int *x) {
    *x = look_up<2048>(*x) + look_up<2048>(*x);
}
