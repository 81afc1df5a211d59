#!/bin/sh
# foil exec, suppression from foil.json, and interrupts.
. "${top_srcdir:?}/tests/cli/tap.sh"

cat >'a<b>.metal' <<'END'
kernel void put(device uint *out, constant uint &stride, uint i [[thread_position_in_grid]]) {
    out[i * stride] = 1; // ]]> & <b>
    for (uint n = stride; n == 9;) {}
}
END
cat >ignore <<'END'
#!/bin/sh
"$FOIL" run 'a<b>.metal' put --threads 3 --arg out=zeros:2 --arg "stride=$1" 2>/dev/null
exit 0
END
chmod +x ignore

says "the command's output passes through" 0 "hello" foil exec -- echo hello
says "flags after the command are its own" 0 "--junit" foil exec echo --junit
says "a failed command" 1 "exited with status 7" foil exec -- sh -c 'exit 7'
says "suggests more checks" 1 "--checks all may find" foil exec -- false
capture foil exec --checks all -- false
! grep -qF 'may find' "$work/stderr"
verdict $? "unless they are on"
says "a crashed command" 1 "ended by signal 9" foil exec -- sh -c 'kill -9 $$'
says "no command" 2 "give a command" foil exec --
says "a missing command" 2 "cannot run './absent'" foil exec -- ./absent
says "an unknown check" 2 "no check 'rase'" foil exec --checks rase -- true
says "a JUnit file with no directory" 2 "no/x.xml" foil exec --junit no/x.xml -- touch ran
succeeds "the command did not start" test ! -e ran

says "an ignored fault fails" 1 "a<b>.metal:2:21: error: [out-of-bounds]" foil exec -- ./ignore 1
says "processes share one report" 1 "this happened 3 times" \
    foil exec --junit out.xml -- sh -c './ignore 1 & ./ignore 2; wait'
grep -qx 'foil exec: 1 error, 0 warnings' "$work/stderr"
verdict $? "the summary counts sites"
prints "JUnit has one failure" 1 grep -c '<failure' out.xml
succeeds "JUnit keeps source as text" grep -qF ']]&gt; &amp; &lt;b&gt;' out.xml

succeeds "a warning passes" foil exec --checks all -- ./ignore 0
grep -qx 'foil exec: 0 errors, 1 warning' "$work/stderr"
verdict $? "and is counted"

mkdir tmp
succeeds "--record reaches the command" env TMPDIR=tmp "$FOIL" exec --record trace -- ./ignore 0
succeeds "its trace replays" foil replay trace
succeeds "no temporary file is left" rmdir tmp

echo '{"suppress": [{"kind": "out-of-bounds", "kernel": "p*"}]}' >foil.json
succeeds "foil.json suppresses a fault" foil exec -- ./ignore 1
echo '{"suppress": [{"kind": "out-of-bound"}]}' >foil.json
says "a bad rule names its file" 2 "foil.json: rule 1" \
    foil run 'a<b>.metal' put --threads 1 --arg out=0 --arg stride=0
rm foil.json

says "--keep-going still fails" 1 "[out-of-bounds]" \
    foil exec --keep-going -- "$FOIL" run 'a<b>.metal' put --threads 3 --arg out=zeros:2 \
    --arg stride=1 --print out
grep -qx 'foil exec: 1 error, 0 warnings' "$work/stderr" && grep -qx 'out = 1 1' "$work/stdout"
verdict $? "the program itself saw no error"
says "a bad keep_going" 2 "must be on or off, not 'maybe' (from FOIL_KEEP_GOING)" \
    env FOIL_KEEP_GOING=maybe "$FOIL" run 'a<b>.metal' put --threads 1 --arg out=0 --arg stride=0

cat >'two[1].metal' <<'END'
static void put(device uint *out, uint at) { out[at] = 1; }
kernel void two(device uint *out, constant uint2 &at) {
    put(out, at.x);
    put(out, at.y);
}
END
two() {
    at=$1
    shift
    foil exec "$@" -- "$FOIL" run 'two[1].metal' two --threads 1 --arg out=0 --arg "at=$at"
}
echo '{"timeout": 0, "suppress": [{"kind": "race"}]}' >foil.json
says "findings become rules" 1 "suppresses 1 report" two 5,0 --write-suppressions foil.json
succeeds "which silence them" two 6,0
says "but not the same line from another caller" 1 "two[1].metal:4:5: note" two 0,5
says "more rules can be added" 1 "suppresses 1 report" two 5,5 --write-suppressions foil.json
succeeds "and both hold" two 5,5
prints "the file keeps what it had" 2 grep -c '"timeout": 0\|"kind": "race"' foil.json
rm foil.json
says "another file needs a flag" 1 "--suppressions known.json" \
    two 5,0 --write-suppressions known.json
says "again" 1 "suppresses 1 report" two 6,0 --write-suppressions known.json
prints "a rule is written once" 1 grep -c '"kind"' known.json
succeeds "--suppressions reads it" two 5,0 --suppressions known.json
says "a missing file of rules" 2 "cannot read 'absent.json'" two 0,0 --suppressions absent.json
echo '{"suppress": oops' >broken.json
says "a damaged file is refused" 2 "broken.json:1:" two 5,0 --write-suppressions broken.json
prints "and left as it was" '{"suppress": oops' cat broken.json

cat >pasted.metal <<'END'
// A prelude,
// and then files that are not on the disk.
#line 1 "lib/put.h"
static void put(device uint *out) {
    out[1] = 1;
}
#line 1 "pasted.metal"
kernel void pasted(device uint *out) {
    put(out);
}
END
says "a report follows #line" 1 "lib/put.h:2:12: error" \
    foil run pasted.metal pasted --threads 1 --arg out=0
grep -qxF '    2 |     out[1] = 1;' "$work/stderr" && grep -qxF '    2 |     put(out);' "$work/stderr"
verdict $? "and shows the lines that it means"

# `timeout` gives 124 if the signal ends the command, and 137 if it takes SIGKILL.
interrupt() {
    FOIL_TIMEOUT=0 timeout --foreground -s INT -k 60 1 \
        "$FOIL" "$@" run 'a<b>.metal' put --threads 1 --arg out=0 --arg stride=9
    echo "status $?"
}
says "Ctrl-C ends an endless kernel" 0 "status 124" interrupt
says "and passes through exec" 0 "status 124" interrupt exec -- "$FOIL"
