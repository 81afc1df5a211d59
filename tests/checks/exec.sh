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

# `timeout` gives 124 if the signal ends the command, and 137 if it takes SIGKILL.
interrupt() {
    FOIL_TIMEOUT=0 timeout --foreground -s INT -k 60 1 \
        "$FOIL" "$@" run 'a<b>.metal' put --threads 1 --arg out=0 --arg stride=9
    echo "status $?"
}
says "Ctrl-C ends an endless kernel" 0 "status 124" interrupt
says "and passes through exec" 0 "status 124" interrupt exec -- "$FOIL"
