#!/bin/sh
# foil run: values, grids, constants and bad input.
. "${top_srcdir:?}/tests/cli/tap.sh"
cp "$top_srcdir/tests/cli/types.metal" .

run() { foil run types.metal types --threads 1 "$@"; }
show() { run --arg f=0 --arg "$1" --print "${1%%=*}"; }

prints "floats print in their shortest form" "f = 1.5 0.1 -0 1e+20 nan inf -inf 16777216" \
    run --arg f=0.5,0.1,-0,1e20,nan,inf,-inf,16777217 --print f
prints "halves" "h = 0.1 65504 2048" show h=0.1,65504,2049
if has_bfloat; then
    prints "bfloats" "bf = 0.1 256" show bf=0.1,257
else
    skip "bfloats" "the language has none"
fi
prints "signed limits" "c = -128 127 16" show c=-128,127,0x10
prints "64-bit limits" "l = -9223372036854775808 9223372036854775807" \
    show l=-9223372036854775808,9223372036854775807
prints "the largest ulong" "ul = 18446744073709551615" show ul=18446744073709551615
prints "bools" "flag = 1 0 1" show flag=true,false,1
prints "iota counts scalars and skips padding" "v = 0 1 2 3 4 5" show v=iota:2
prints "a matrix" "m = 1 1 1 1 1 1" show m=ones:1
prints "a struct" "p = 1 2 3.5 255 0.5 6 -7" show p=1,2,3.5,255,0.5,6,-7
prints "void counts bytes" "raw = 0 0 0" show raw=zeros:3
prints "uninit is poisoned" "h = nan nan" show h=uninit:2
prints "one buffer for two parameters" "i = 1065353216 0" \
    run --arg i=same:f --arg f=zeros:2 --print i
says "sharing what is unbound" 2 "gives 'h' a buffer" run --arg f=same:h
says "sharing with itself" 2 "gives 'f' a buffer" run --arg f=same:f
says "sharing part of an element" 2 "no multiple of the 8" run --arg f=0 --arg l=same:f
prints "rand is the same each time" "$(show i=rand:9)" show i=rand:9
succeeds "rand floats lie in [0, 1) and vary" awk -v line="$(show h=rand:5000)" 'BEGIN {
    n = split(line, x, " ")
    for (i = 3; i <= n; i++) { sum += x[i]; if (x[i] < 0 || x[i] >= 1) exit 1 }
    exit n != 5002 || sum < 2400 || sum > 2600 }'

says "--repeat launches that often" 0 "f = 7" run --arg f=0 --repeat 7 --print f
says "--repeat gives a time" 0 "time = 0." run --arg f=0 --repeat 1
prints "an empty grid" "f = 0" run --threads 0 --arg f=0 --print f
prints "--expect agrees" "" run --arg f=0,nan --expect f=1,nan
says "--expect shows a mismatch" 1 "2.5" run --arg f=0,2 --expect f=1,2.5
if has_checks; then
    says "and suggests more checks" 1 "--checks all" run --arg f=0,2 --expect f=1,2.5
fi
prints "--expect with a tolerance" "" run --arg f=0,2 --expect f=1,2.5 --atol 0.5
says "--expect of a struct" 1 "(scalar 6 of p)[0] = 6" run --arg f=0 --arg p=iota:1 --expect p=0,1,2,3,4,5,7
says "a bad tolerance" 2 "--rtol takes" run --rtol -1
says "--expect counts" 1 "has 2 values" run --arg f=0,2 --expect f=1
if has_checks; then
    says "a fault" 1 "types.metal:20:" run --arg f=0 --threads 2
    says "an unbound buffer is a fault" 1 "[out-of-bounds]" run
else
    skip "faults" "the device has no checks"
fi

shape() { foil run types.metal shape --arg out=zeros:3 --print out "$@"; }
prints "--threads and constants" "out = 532 211 16" \
    shape --threads 5,3,2 --group-size 2 --constant base=10 --constant pair=2,3
prints "--groups, and constants by index" "out = 461 231 16" \
    shape --groups 2,2 --group-size 2,3 --constant 3=10 --constant 4=2,3
says "a missing constant" 2 "base" shape --threads 1
says "an unknown constant" 2 "has base, pair" shape --threads 1 --constant bsae=1
says "a constant of the wrong type" 2 "'0.5' is not a value of type int" \
    shape --threads 1 --constant base=0.5
says "too many values for a constant" 2 "one int" shape --threads 1 --constant base=1,2

for value in c=128 c=-129 us=-1 i=1.5 i=nan l=9223372036854775808 ul=-1 h=65520 f=1e39 flag=2 \
    f=1,,2 'f=1,' f=x f=1x; do
    says "refuses $value" 2 "is not a value of type" run --arg "$value"
done
for value in f=zeros:0 f=zeros:-1 f=zeros: f=iota:x f=rand:1.5; do
    says "refuses $value" 2 "number of elements" run --arg "$value"
done
says "too many elements" 2 "exceed the limit" run --arg f=zeros:9223372036854775807
says "no values" 2 "no values" run --arg f=
says "an unknown pattern" 2 "zeros:N" run --arg f=twos:3
says "part of an element" 2 "takes 3 scalars" run --arg v=1,2,3,4
says "a file without @" 2 "@FILE" run --arg f=in.npy
says "a missing file" 2 "absent.npy" run --arg f=@absent.npy
says "an unknown parameter" 2 "it takes f, h, bf" run --arg g=1
says "an argument twice" 2 "twice" run --arg f=1 --arg f=2
says "no =" 2 "NAME=VALUE" run --arg f
says "values for threadgroup memory" 2 "bytes:N" run --arg f=0 --arg scratch=zeros:4
says "a threadgroup length that Metal refuses" 2 "16" run --arg f=0 --arg scratch=bytes:20
says "printing threadgroup memory" 2 "outlast" run --arg f=0 --arg scratch=bytes:16 --print scratch
says "printing what is unbound" 2 "no --arg" run --arg f=0 --print h
says "--save without a file" 2 "NAME=FILE" run --arg f=0 --save f
says "--save into a missing folder" 2 "absent/f.npy" run --arg f=0 --save f=absent/f.npy

for grid in -1 1,2,3,4 x '1,' '' 1.5; do
    says "refuses the grid '$grid'" 2 "--threads takes" run --threads "$grid"
done
says "both kinds of grid" 2 "either" run --groups 1
says "no grid" 2 "either" foil run types.metal types
says "no kernel" 2 "name of a kernel" foil run types.metal --threads 1
says "an unknown kernel" 2 "nope" foil run types.metal nope --threads 1
says "a missing source" 2 "absent.metal" foil run absent.metal k --threads 1
says "a group that is too large" 2 "1024" run --arg f=0 --threads 2048 --group-size 2048
says "an empty group" 2 "--group-size takes" run --group-size 0
says "--repeat 0" 2 "--repeat takes" run --repeat 0
says "a bad math mode" 2 "fast, relaxed or safe" run --math quick
says "a bad check" 2 "racy" run --checks racy
