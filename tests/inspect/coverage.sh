#!/bin/sh
# --coverage. Counts are worked out by hand.
. "${top_srcdir:?}/tests/cli/tap.sh"
cp "$top_srcdir/tests/inspect/counted.metal" .
here=$(pwd -P)

launch="counted.metal sums --threads 64 --arg in=iota:64 --arg out=zeros:64 --arg total=0"
# shellcheck disable=SC2086
sums() { foil run $launch "$@"; }

# counts FILE KEY: what follows each such key, on one line. A branch loses its number.
counts() { sed -n -e 's/^\(BRDA:[0-9]*\),[0-9]*,[0-9]*/\1/' -e "s/^$2://p" "$1" | xargs; }

# 50 threads pass the guard. 20 of them have i % 5 below 2, and 4 of those have 3 * i below 30.
lines="4,50 5,50 6,4 7,46 8,50 10,64 12,64 13,64 14,14 15,50 16,200 17,150 18,50 20,20 21,0 22,30 \
23,30 24,50 25,50 26,50 27,64 29,0 30,0 31,0 32,0"
succeeds "a launch with coverage" sums --coverage one.info --option workers=2 --group-size 32
prints "lines count threads, over both instantiations" "$lines" counts one.info DA
prints "so do branches, and one that nothing reached has no count" \
    "5,4 5,46 13,14 13,50 16,150 16,50 18,20 18,0 18,30 30,- 30,-" counts one.info BRDA
prints "a kernel that was never launched counts as zero" "50,magnitude 64,sums 0,idle" \
    counts one.info FNDA
prints "a source on the disk has its own path" "$here/counted.metal" counts one.info SF
prints "the summary has the traffic and the divergence" \
    "covered 1 of 2 kernels, 20 of 25 lines and 8 of 11 branches

sums (counted.metal:10): 1 launch, 64 threads
 device memory bytes read bytes written atomics
 in 600 0 0
 out 0 200 0
 total 0 0 50
 threadgroup memory bytes read bytes written atomics
 tile 0 200 0
 most divergent branches
 counted.metal:18:5: split the SIMD-group 2 of 2 times
 counted.metal:13:9: split the SIMD-group 1 of 2 times
 counted.metal:5:9: split the SIMD-group 1 of 4 times" sed 's/  */ /g' one.info.summary.txt

sums --coverage one.info 2>/dev/null
prints "the flag starts again" "$lines" counts one.info DA
FOIL_COVERAGE=one.info sums
prints "the variable adds" "100,magnitude 128,sums 0,idle" counts one.info FNDA
rm one.info
FOIL_COVERAGE=one.info sums
says "removing the file starts the summary again too" 0 "1 launch, 64 threads" \
    cat one.info.summary.txt

succeeds "processes that run at once" foil exec --coverage all.info -- sh -c \
    "for i in 1 2 3; do \"\$0\" run $launch & done
     cd /; \"\$0\" run '$here/counted.metal' idle --threads 1 --arg out=ones:2; wait" "$FOIL"
prints "are merged" "150,magnitude 192,sums 1,idle" counts all.info FNDA
says "and so are their summaries" 0 "3 launches, 192 threads" cat all.info.summary.txt

# A library of more than 8 kernels compiles each only when it is asked for.
{
    echo 'template <int N> kernel void fill(device int *out) {'
    echo '    out[0] = N; }'
    echo 'kernel void other(device int *out) {'
    echo '    out[0] = 0; }'
    for n in 1 2 3 4 5 6 7 8; do
        echo "template [[host_name(\"fill$n\")]] kernel void fill<$n>(device int *);"
    done
} >many.metal
foil run many.metal fill2 --threads 1 --arg out=0 --coverage many.info 2>/dev/null
prints "a large library lists every kernel" \
    "0,fill1 1,fill2 0,fill3 0,fill4 0,fill5 0,fill6 0,fill7 0,fill8 0,other" counts many.info FNDA
prints "and every line" "1,1 2,1 3,0 4,0" counts many.info DA
says "and can be watched" 0 "many.metal:2: thread (0, 0, 0): out = &out[0]" \
    foil run many.metal fill2 --threads 1 --arg out=0 --watch many.metal:2

echo 'int twice(int x) { return 2 * x; }' >callee.metal
echo 'int twice(int); kernel void caller(device int *out) { out[0] = twice(4); }' >caller.metal
foil check caller.metal callee.metal many.metal -o linked.metallib >/dev/null
cp callee.metal original
echo '// edited' >callee.metal
says "a function of another source can be watched" 0 "callee.metal:1: thread (0, 0, 0): x = 4" \
    foil run linked.metallib caller --threads 1 --arg out=0 --coverage linked.info \
    --watch callee.metal:1
says "a library file lists the sources that no launch needed" 0 "0,other" counts linked.info FNDA
succeeds "a source that has changed on the disk is saved as it was compiled" \
    cmp original "$(sed -n 's/^SF:\(.*callee.*\)/\1/p' linked.info)"

printf '#line 3 "gone/part.h"\nkernel void marked() {\n}\n' >marked.metal
foil run marked.metal marked --threads 1 --coverage marked.info 2>/dev/null
prints "a file that only #line names is put together again" "3:kernel void marked() {" \
    grep -n marked "$(counts marked.info SF)"

says "a file of another sort is refused" 2 "something other than" sums --coverage many.metal
says "also from the variable" 2 "something other than" \
    env FOIL_COVERAGE=many.metal "$FOIL" run many.metal other --threads 1 --arg out=0
says "and is left alone" 0 "template" head -n 1 many.metal
says "a folder is refused before the command runs" 2 "regular file" foil exec --coverage . -- false
