#!/bin/sh
# assert() in libraries that are not built from one source in one go.
. "${top_srcdir:?}/tests/cli/tap.sh"

cat >caller.metal <<'END'
float half_of(float x);
kernel void k(device float *x) { *x = half_of(*x); }
END
echo 'float half_of(float x) { assert(x > 0); return x / 2; }' >callee.metal
linked() { foil run caller.metal k --link callee.metal --threads 1 --checks all "$@"; }
says "a false one in a linked source" 1 "callee.metal:1:26: error: [assert]" linked --arg x=-1
prints "a true one" "x = 2" linked --arg x=4 --print x

# With this many kernels, each is instantiated only when its pipeline is made.
cat >large.metal <<'END'
template <int N> kernel void above(device float *x) {
    assert(x->missing + N);
    assert(*x > N);
}
END
for n in 0 1 2 3 4 5 6 7 8 9; do
    echo "template [[host_name(\"above$n\")]] kernel void above<$n>(device float *);"
done >>large.metal
says "a false one after one that fails to instantiate" 1 "large.metal:3:5: error: [assert]" \
    foil run large.metal above3 --threads 1 --checks all --arg x=3

cat >arity.metal <<'END'
#define FIRST(a, b) a
kernel void k(device int *x) { assert(FIRST(1, 2, 3)); *x = 1; }
END
prints "one that the preprocessor refuses" "x = 1" \
    foil run arity.metal k --threads 1 --checks all --arg x=0 --print x
