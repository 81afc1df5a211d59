#!/bin/sh
# --watch, the threads' names in logs, and the error for printf. Values are worked out by hand.
. "${top_srcdir:?}/tests/cli/tap.sh"
cp "$top_srcdir/tests/inspect/values.metal" .

line() { grep -n "// $1\$" values.metal | cut -d: -f1; }

# watch MARK KERNEL ARGUMENT...: the lines for the marked line, without their place.
watch() {
    place=values.metal:$(line "$1") kernel=$2; shift 2
    foil run values.metal "$kernel" --watch "$place" "$@" >watched || return
    sed "s/^$place: //" watched
}

prints "scalars, and one that nothing has written" \
    "thread (1, 0, 0): i = 1, small = -2, large = 18446744073709551615, third = 0.3333, \
coarse = 1.5, later = <uninitialized>, negative = -1" watch scalars scalars --threads 2 --thread 1
prints "vectors, matrices, arrays and structs" \
    "thread (1, 0, 0): i = 1, v = (1, 2, 3), pair = (0.5, 4), m = [(7, 0), (0, 7)], \
bytes = [1, 255], grid = [[1, 2], [3, 9]], \
ray = {id = 5, origin = (0, 1), hit = true, mode = Fast, sign = -3, level = 300}" \
    watch aggregates aggregates --threads 2 --thread 1
prints "pointers as argument and index, and references as their values" \
    "thread (1, 0, 0): x = &x[0], p = {scale = 0.5, count = 4}, i = 1, tile = [10, 11], own = 2, \
next = &x[3], none = nullptr, byte = &x[1] + 1 bytes, slot = &tile[1], mine = &own, \
past = <out of bounds>" \
    watch pointers pointers --threads 2 --thread 1 --arg x=zeros:4 --arg p=0.5,4 --checks all
prints "each call of a function" "thread (0, 0, 0): value = 0.5, by = 0.5
thread (0, 0, 0): value = 2.5, by = 2" watch reference calls --threads 1 --arg out=zeros:1
prints "a method's object" "thread (0, 0, 0): *this = {total = 42}, step = 2" \
    watch method calls --threads 1 --arg out=zeros:1

flow() { watch "$@" --threads 2 --arg out=zeros:1 | sed 's/, 0, 0): out = &out\[0\], i = .,/)/'; }
prints "each round, with the innermost variable of a name" "thread (0) k = 0, n = 0
thread (1) k = 0, n = 0
thread (0) k = 1, n = 10
thread (1) k = 1, n = 10" flow shadow flow
prints "a line with branches is finished once, either way" "thread (0) k = 0, n = 0
thread (1) k = 0, n = 0
thread (0) k = 1, n = 10
thread (1) k = 1, n = 10" flow guard flow
prints "a loop's header at each test" "thread (0) n = 0, k = 0
thread (0) n = 0, k = 1
thread (0) n = 0, k = 2" flow header flow --thread 0
prints "a statement of several lines, once it is whole" "thread (0) n = 8
thread (1) n = 7" flow first flow

# (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24 if the product is not rounded, and 0 if it is.
succeeds "a watched product still fuses" watch fused fused --threads 1 --arg a=1.000244140625 \
    --arg c=1.00048828125 --arg out=zeros:1 --expect out=5.9604644775390625e-8 --ulp 0

succeeds "a watch does not make an unused result matter" \
    watch unused unused --threads 1 --arg n=0 --checks all

at=values.metal:$(line positions)
positions() { foil run values.metal positions --threads 3,2 --group-size 2,1 "$@"; }
says "a thread is chosen by its place in the grid" 0 "$at: thread (2, 1, 0): at = (2, 1), sum = 3" \
    positions --watch "$at" --thread 2,1
says "several lines, and a file by its absolute path" 0 "values.metal:$(line log): thread (2, 1, 0)" \
    positions --watch "$at" --watch "$PWD/values.metal:$(line log)" --thread 2,1
also "the first of them" "$at: thread (2, 1, 0)"
says "a kernel's name stands for its source" 0 "$at: thread (0, 0, 0)" \
    positions --watch "positions:$(line positions)"
says "while recording" 0 "$at: thread (0, 0, 0)" positions --watch "$at" --record trace
says "through foil exec" 0 "$at: thread (1, 1, 0): at = (1, 1), sum = 2" \
    foil exec --watch "$at" --thread 1,1 -- "$FOIL" run values.metal positions --threads 3,2

# notes NAME PART COMMAND...: succeeds, with PART in its messages.
notes() {
    name=$1 part=$2; shift 2
    capture "$@"
    [ $status = 0 ] && grep -qF -e "$part" "$work/stderr"
    verdict $? "$name"
}
notes "a line that no thread reaches" "no thread finished values.metal:$(line never)" \
    watch never flow --threads 2 --arg out=zeros:1
notes "a command that never reaches it" "no thread finished other.metal:3" \
    foil exec --watch other.metal:3 -- true
notes "a kernel without the line keeps its executor" "fused: runs as machine code" \
    foil run values.metal fused --threads 1 --arg a=1 --arg c=1 --arg out=zeros:1 \
    --option "watch=$at" --option executor=pocl --option verbose=on
notes "log lines name their thread" "values.metal:$(line log): thread (2, 1, 0): sum 3" \
    positions --option log_threads=on

says "a line with no code" 2 "no code at values.metal:3" positions --watch values.metal:3
says "a file whose name only ends alike" 2 "no code at" positions --watch "alues.metal:$(line log)"
says "a place with no line" 2 "FILE:LINE" positions --watch values.metal
says "line 0" 2 "FILE:LINE" foil exec --watch values.metal:0 -- true
says "a bad thread" 2 "X[,Y[,Z]]" positions --watch "$at" --thread 1,2,3,4
says "a thread with no watch" 2 "--watch" positions --thread 1

echo 'kernel void k() { printf("%d", 1); }' >printf.metal
says "printf's error shows os_log" 2 'os_log_default.log("x = %f", x);' foil check printf.metal
