#!/bin/sh
# foil exec's reports as SARIF, and as GitHub's annotations.
. "${top_srcdir:?}/tests/cli/tap.sh"

mkdir kernels
cat >'kernels/a b,%:.metal' <<'END'
static void put(device uint *out, uint i) {
    out[i] = i; // 100%
}
kernel void twice(device uint *out, uint i [[thread_position_in_grid]]) {
    put(out, i);
    out[0] = i;
}
END
twice() {
    foil exec "$@" -- "$FOIL" run 'kernels/a b,%:.metal' twice --threads 64 --arg out=zeros:62 \
        --checks all
}
has() { succeeds "$1" grep -qF -e "$2" out.sarif; }

says "a run with reports still fails" 1 "foil exec: 2 errors" twice --sarif out.sarif
! grep -q '^::' "$work/stderr"
verdict $? "and has no annotations away from GitHub"
has "a result has its kind and level" '"ruleId":"out-of-bounds","level":"error"'
has "and a URI from the root, and a line" \
    '"uri":"kernels/a%20b%2C%25%3A.metal","uriBaseId":"SRCROOT"},"region":{"startLine":2,'
has "and its callers" '"startLine":5,"startColumn":5}},"message":{"text":"twice"}'
has "and a count" '"occurrenceCount":2'
has "a race has its other side" '"relatedLocations":[{"physicalLocation"'

succeeds "a clean run" foil exec --sarif out.sarif -- true
has "has no results" '"results":[]'
says "a bad path is refused at once" 2 "its directory does not exist" \
    foil exec --sarif absent/out.sarif -- true

export GITHUB_ACTIONS=true GITHUB_WORKSPACE="${PWD%/*}"
says "an annotation names its file from the workspace" 1 \
    "::error file=cwd/kernels/a b%2C%25%3A.metal,line=2,col=12,title=out-of-bounds::" twice
[ "$(grep -c '^::error .*; // 100%25%0A' "$work/stderr")" -ge 1 ]
verdict $? "and keeps its text on one line"
