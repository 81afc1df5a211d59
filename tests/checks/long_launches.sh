#!/bin/sh
# Launches that do not end: their limits, and what they print meanwhile.
. "${top_srcdir:?}/tests/cli/tap.sh"

cat >long.metal <<'END'
kernel void countdown(device uint *x, uint i [[thread_position_in_grid]]) {
    uint sum = 0;
    for (uint j = i; j >= 0; j--)
        sum += x[j];
    x[i] = sum;
}
kernel void straight(device uint *x) {
    x[0] = 1;
}
END
endless='run long.metal countdown --threads 64 --arg x=zeros:64'

for executor in interpreter pocl; do
    says "a kernel with no loop times out, $executor" 1 \
        "[timeout] the launch was still running after 0.05 s" \
        foil run long.metal straight --groups 65536,65536,65536 --group-size 1 --arg x=0 \
        --option timeout=0.05 --option executor=$executor
done

# The launch has no limit, so the report can only have come while it ran.
# shellcheck disable=SC2086
"$FOIL" $endless --option timeout=0 --option executor=interpreter 2>"$work/stderr" &
tries=0
until grep -qF '[out-of-bounds]' "$work/stderr" || [ $((tries += 1)) -gt 600 ]; do sleep 0.1; done
kill $! && wait $!
status=$?
[ $status = 143 ] && [ "$(grep -cF '[out-of-bounds]' "$work/stderr")" = 1 ]
verdict $? "a report is printed while its launch runs"

# A shell starts background commands with SIGINT ignored.
# shellcheck disable=SC2086
capture "${PYTHON:-python3}" -c '
import signal, subprocess, sys
run = subprocess.Popen(sys.argv[1:], stderr=subprocess.PIPE, text=True,
                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
next(line for line in run.stderr if "[out-of-bounds]" in line)
run.send_signal(signal.SIGINT)
sys.exit(run.wait() != -signal.SIGINT)' "$FOIL" $endless --option timeout=0 --option executor=interpreter
verdict $status "Ctrl-C ends foil run"

[ "${FOIL_TEST_FULL:-0}" = 1 ] || exit 0
for executor in interpreter pocl; do
    # shellcheck disable=SC2086
    says "the default limit ends an endless loop, $executor" 1 "at the time limit for one threadgroup" \
        foil $endless --option executor=$executor
done
