// A trap is a warning by default, and an error where assert() is checked too.
// RUN: trap --threads 3 --arg x=0,1,1 --expect x=7,7,7
// FAULT: trap --threads 3 --arg x=0,0,1 --checks all
// RUN: trap --threads 3 --arg x=0,0,0 --expect x=7,7,7
// By default the condition is not even evaluated.
// RUN: positive --threads 2 --arg x=1,-1 --arg calls=zeros:2 --expect calls=0,0
// FAULT: positive --threads 2 --arg x=1,-1 --arg calls=zeros:2 --checks all
// RUN: positive --threads 2 --arg x=1,2 --arg calls=zeros:2 --checks all --expect calls=1,1
// FAULT: positive --threads 2 --arg x=-1,1 --arg calls=zeros:2 --checks default,assert
#include <metal_stdlib>
using namespace metal;

kernel void trap(device float *x, uint i [[thread_position_in_grid]]) {
    if (x[i] > 0)
        __builtin_trap();
    x[i] = 7;
}

bool is_never_defined();

constexpr uint twice(uint n) {
    assert(n < 100);
    return 2 * n;
}

// The asserts that do not compile, or do not link, leave the last one working.
kernel void positive(device float *x, device uint *calls, uint i [[thread_position_in_grid]]) {
    static_assert(twice(2) == 4, "");
    assert(no_such_name < 1);
    assert(is_never_defined());
    assert(++calls[i] && x[i] > 0);
}
