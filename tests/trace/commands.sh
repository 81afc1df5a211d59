#!/bin/sh
# Recording, foil diff and foil replay from the command line.
. "${top_srcdir:?}/tests/cli/tap.sh"

mkdir -p src/include
echo '#define SCALE 2' >src/include/scale.h
cat >src/k.metal <<'END'
#include <metal_stdlib>
#include "scale.h"
using namespace metal;
kernel void scale(device float *x, uint i [[thread_position_in_grid]]) { x[i] *= SCALE; }
kernel void residue(device float *x, uint i [[thread_position_in_grid]]) {
    const float square = x[i] * x[i];
    x[i] = square - 1;
}
kernel void ticket(device atomic_uint &next, device uint *x, uint i [[thread_position_in_grid]]) {
    x[i] = atomic_fetch_add_explicit(&next, 1, memory_order_relaxed);
}
END
cat >program <<'END'
#!/bin/sh
run() { "$FOIL" run src/k.metal -I src/include --threads 2 "$@"; }
run scale --arg x=3,0.500122070 --save x=step1.npy "$@" &&
    run residue --arg x=@step1.npy --save x=step2.npy "$@" &&
    run scale --arg x=@step2.npy "$@"
END
chmod +x program

succeeds "exec records child processes" foil exec --record fast -- ./program
succeeds "so does the variable" env FOIL_RECORD=safe ./program --math safe
says "a trace agrees with itself" 0 "3 dispatches: 3 identical" foil diff fast fast
says "the header says what ran" 0 "Neither device is real hardware" foil diff fast fast
shows "fast against safe math names the kernel" "dispatch 1, kernel residue: this kernel differs" \
    foil diff fast safe
shows "and what follows from it" "dispatch 2, kernel scale: the inputs already differed" \
    foil diff fast safe
shows "with both values" "x[1]: A = 0.00048834085, B = 0.00048828125" foil diff fast safe
says "a tolerance" 0 "2 within tolerance" foil diff fast safe --rtol 1e-3

scale='"$FOIL" run src/k.metal -I src/include scale --threads 1 --arg x=1'
foil exec --record both -- sh -c "$scale --math safe && $scale" 2>/dev/null
foil exec --record second -- sh -c "$scale" 2>/dev/null
shows "kernels of one name pair by their sources" "dispatch 0, kernel scale: only in A" \
    foil diff both second

cp -R fast before
says "the flag never overwrites" 2 "already holds a trace" foil exec --record fast -- true
says "nor does the variable" 2 "already holds a trace" env FOIL_RECORD=fast ./program
succeeds "the trace is untouched" diff -r fast before
says "other files are safe" 2 "not empty" ./program --record src
says "a refused launch" 2 "no parameter" ./program --record retry --arg y=1
says "or command" 2 "cannot run" foil exec --record retry -- ./absent
says "or replay" 2 "absent" foil replay absent --record retry
succeeds "leaves no trace in the way" test ! -e retry

says "replay needs no program" 0 "3 identical" sh -c "cd / && '$FOIL' replay '$PWD/fast' --ulp 0"
shows "a difference does not spread" "2 identical, 1 where the kernel differs" \
    foil replay fast --option contraction=off --record again
shows "a replay can be recorded" "dispatch 1, kernel residue: this kernel differs" foil diff fast again
shows "explain finds the option" "contraction=off removes the difference" foil replay again --explain

echo 'kernel void third(device float *x) { *x /= 3; }' >third.metal
foil run third.metal third --threads 1 --arg x=5 --option fast_math=ieee --record ieee
shows "and fast math's" "fast_math=ieee removes the difference" foil replay ieee --ulp 0 --explain
cp -R ieee first
sed '1s/"version":[0-9]*/"version":1/; /"op":"end"/d' ieee/trace.jsonl >first/trace.jsonl
says "the first emulator's traces replay with its math" 0 "1 identical" foil replay first --ulp 0
shows "unless another is asked for" "1.6666667" foil replay first --ulp 0 --option fast_math=apple
sed 's/"backend":"emulator"/"backend":"metal"/' first/trace.jsonl >mac.jsonl
mv mac.jsonl first/trace.jsonl
shows "or a Mac recorded them" "1.6666667" foil replay first --ulp 0

says "one dispatch" 0 "1 dispatch: 1 identical" foil replay fast --dispatch 1 --export arrays
says "exports are arrays" 0 "identical" foil diff arrays/1-x-before.npy step1.npy
says "JSON on standard output" 0 '"agree":true' foil diff fast fast --json -
says "no such dispatch" 2 "it has 3" foil replay fast --dispatch 3

succeeds "a kernel that depends on order" foil run src/k.metal -I src/include ticket --threads 256 \
    --group-size 32 --arg next=0 --arg x=zeros:256 --option seed=99 --record tickets
shows "explain finds that" "depends on thread order" foil replay tickets --explain --option workers=1

cp -R src today
says "unchanged sources" 0 "3 identical" foil replay fast --source-root today
echo '#include "new.h"' >today/include/scale.h
echo '#import "newer.h"' >today/include/new.h
echo '#define SCALE 3' >today/include/newer.h
shows "an edited header with a new include" "recorded = 6, replayed = 9" \
    foil replay fast --source-root today
says "a root with none of the sources" 2 "none of the sources" foil replay fast --source-root arrays

if [ -n "${FOIL_METAL_FRAMEWORK:-}" ]; then
    succeeds "the Metal back end records" foil exec --record metal -- ./program --backend metal
    says "and agrees" 0 "(metal)" foil diff fast metal --ulp 0
    says "and replays" 0 "3 identical" foil replay fast --backend metal
    says "a fault on a device without checks" 1 "out-of-bounds" \
        ./program --backend metal --threads 3 --record faulty
    shows "is in its trace" "kernel scale: a check failed" foil replay faulty
fi

cp -R fast cut
head -c "$(($(wc -c <fast/trace.jsonl) - 200))" fast/trace.jsonl |
    awk '/"op":"dispatch"/ && ++n == 3 { printf "%s", substr($0, 1, 40); exit } { print }' >cut/trace.jsonl
shows "a trace cut short opens" "2 dispatches on Foil emulator (emulator), cut short" foil replay cut
shows "and lacks the rest" "dispatch 2, kernel scale: only in A" foil diff fast cut

cp -R fast marked
sed 's|"residue"|"<script>\\u001b[2J\&"|' fast/trace.jsonl >marked/trace.jsonl
shows "names stay text in a terminal" '<script>\x1b[2J&' foil diff fast marked --html page.html
succeeds "and in a page" sh -c '! grep -q "<script" page.html && grep -q "&lt;script&gt;" page.html'
says "a report with no directory" 2 "no/r.json" foil diff fast fast --json no/r.json
echo '{"tolerances": [{"kernel": "x", "ulps": 1}]}' >foil.json
says "a misspelt tolerance" 2 "tolerances" foil diff fast fast
