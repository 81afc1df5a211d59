#!/bin/sh
# What foil show, diff and replay say about launches and edits, and what they refuse to pass.
. "${top_srcdir:?}/tests/cli/tap.sh"

cat >k.metal <<'END'
#include <metal_stdlib>
constant int shift [[function_constant(0)]];
struct plan { float scale; uint2 range; };
kernel void scale(device float *x, constant plan &p, uint i [[thread_position_in_grid]]) {
    if (i >= p.range.x && i < p.range.y)
        x[i] = x[i] * p.scale + shift;
}
kernel void clear(device int *y) { *y = 0; }
END
cat >program <<'END'
#!/bin/sh
"$FOIL" run k.metal clear --threads 1 --arg y=7 --constant shift=0 || exit
for range in 2,5 0,0; do
    FOIL_TEST_NAME="test_scale[$range]" "$FOIL" run k.metal scale --threads 8 --group-size 4 \
        --arg x=iota:8 --arg "p=${SCALE:-2},$range" --constant shift=1 "$@" || exit
done
END
chmod +x program
cp k.metal original.metal
edit() { sed "$@" original.metal >k.metal; }
record() { name=$1; shift; capture foil exec --record "$name" -- "$@"; verdict "$status" "records $name"; }

record before ./program
says "show lists each dispatch" 0 "dispatch 2, kernel scale" foil show before
also "with its test" "  test: test_scale[2,5]"
also "grid" "  grid: 8 threads in groups of 4"
also "constants" "  constants: shift = 1"
also "scalar arguments" "  arguments: p.scale = 2, p.range[0] = 2, p.range[1] = 5"
also "and counts kernels" "kernel scale: 2 of 3 dispatches"
says "show selects kernels" 0 "There is no dispatch" foil show before --kernel 'gemm*'
says "show gives one dispatch's buffers" 0 "x (writable): 8 float" foil show before --dispatch 1
also "and sources" "      6          x[i] = x[i] * p.scale + shift;"
says "show wants a trace" 2 "not a trace" foil show k.metal
succeeds "a trace has no absolute path" sh -c '! grep "\"/" before/trace.jsonl'

edit 's/+ shift/- shift/'
record after ./program
shows "diff shows the old line" "-     6          x[i] = x[i] * p.scale + shift;" \
    foil diff before after --html page.html --json report.json
also "and the new one" "+     6          x[i] = x[i] * p.scale - shift;"
also "with what it did" "change 1, from A to B; with it, 1 of 3 dispatches differs"
also "counts of how many" "3 of 8 values differ"
also "maps elements" "[..###...] elements 0 to 7"
also "names the test" "test: test_scale[2,5]"
also "sums up each kernel" "kernel scale: 1 of 2 dispatches differs"
succeeds "and shows the edit once" test "$(foil diff before after | grep -c -e '- shift')" = 1
succeeds "the page has the edit" grep -q '<ins>+ *6 .* - shift;' page.html
succeeds "and so has the JSON" grep -qF '"+        x[i] = x[i] * p.scale - shift;"' report.json

shows "replay shows it too" "+     6  " foil replay before --source-root . --explain --record again
also "and blames it" "the edit is the cause"
says "without recording that experiment" 0 "3 identical" foil diff after again
says "replay selects kernels" 0 "1 dispatch: 1 identical" foil replay before --source-root . --kernel 'cl*'

awk '{ printf "%s\r\n", $0 }' original.metal >k.metal
mkdir elsewhere && cp k.metal elsewhere && sed 's| k.metal| elsewhere/k.metal|' program >moved
record copied sh moved
succeeds "paths and line ends are no change" sh -c '"$FOIL" diff before copied >out && ! grep change out'

cp original.metal k.metal
record other env SCALE=3 ./program --math safe -D TILE=4 --constant shift=2 --group-size 2
shows "diff shows options" "  math: A = fast, B = safe" foil diff before other
also "macros" "  macro TILE: A has none, B = 4"
also "constants" "constants: shift = 1 (B: 2)"
also "grids" "in groups of 4 (B: 8 threads in groups of 2)"
also "and scalars" "p.scale = 2 (B: 3), p.range[0] = 2,"

edit -e 's/scale(device/scale(constant float \&bias, device/' -e 's/+ shift/+ shift + bias/'
says "a new parameter is named" 2 "give it a value with --arg bias=VALUE" foil replay before --source-root .
says "--arg gives it, and the others follow their names" 0 "3 identical" \
    foil replay before --source-root . --arg bias=0 --record gained
says "as they do in a diff" 0 "3 identical" foil diff before gained
shows "its value counts" "recorded = 5, replayed = 5.5" foil replay before --source-root . --arg bias=0.5
says "a bad value" 2 "'x' is not a value of type float" foil replay before --source-root . --arg bias=x
says "an --arg for no new parameter" 2 "was not used" \
    foil replay before --source-root . --arg bias=0 --arg x=1
edit 's/\*y/*z/g'
says "a renamed parameter keeps its slot" 0 "3 identical" foil replay before --source-root .

printf 'int part(int x) {\n    return x + 1;\n}\n' >part.metal
echo 'int part(int); kernel void whole(device int *x) { *x = part(*x); }' >whole.metal
record linked "$FOIL" run whole.metal whole --link part.metal --threads 1 --arg x=1
printf 'int part(int x) {\n    return x + 2;\n}\n' >part.metal
shows "an edit to a linked source" "+     2      return x + 2;" foil replay linked --source-root .

printf '#warning look here\nkernel void warned(device int *x) { *x = 1; }\n' >warned.metal
record warned "$FOIL" run warned.metal warned --threads 1 --arg x=0
succeeds "a replay shows the compiler's warnings once" test "$(foil replay warned 2>&1 | grep -c 'warning: look here')" = 1

cp -R before cut
awk '{ print } /"op":"dispatch"/ && ++n == 2 { exit }' before/trace.jsonl >cut/trace.jsonl
shows "a trace that ends between lines fails" "is cut short" foil replay cut
shows "in a diff too" "is cut short" foil diff cut cut
says "unless that is allowed" 0 "2 identical" foil replay cut --allow-cut-short
says "or one dispatch is asked for" 0 "1 identical" foil replay cut --dispatch 1
record empty true
shows "an empty trace fails" "Nothing was compared" foil replay empty
shows "in a diff too" "Nothing was compared" foil diff empty empty
shows "so does a pattern that matches nothing" "Nothing was compared" foil replay before --kernel none
succeeds "which is named" grep -q "no kernel matches 'none'" "$work/stderr"
says "unless that is allowed" 0 "0 dispatches" foil replay empty --allow-empty
echo '{"tolerances": [{"ignore": true}]}' >foil.json
shows "and ignoring everything" "Nothing was compared" foil replay before
