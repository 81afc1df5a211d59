#!/bin/sh
# Usage: check-diff.sh FOLDER FILTER...
# Records each filter's conformance cases on both back ends, and diffs the two traces. A process for
# each keeps one suite's large pooled buffers out of the next one's dispatches.
set -eu
rm -rf "${1:?}"
mkdir -p "$1"
cp "${top_srcdir:?}/tests/trace/check-diff.json" "$1/foil.json"
cd "$1"
shift

# compare FILTER NAME: leaves the traces only if they differ.
compare() {
    mkdir "$2"
    for backend in emulator metal; do
        "$FOIL" conformance --backend $backend --filter "$1" --record "$2/$backend" \
            >"$2/$backend.log" 2>&1 || { grep -v '^ok' "$2/$backend.log"; return 1; }
    done
    status=0
    "$FOIL" diff "$2/emulator" "$2/metal" --html "$2/report.html" --json "$2/report.json" \
        >"$2/report.txt" || status=$?
    # Some cases run on the emulator alone, so its extra dispatches are no failure.
    if [ $status -gt 1 ] ||
        grep -Eq '"verdict":"(kernel-differs|inputs-differ|only-in-b)"' "$2/report.json"; then
        cat "$2/report.txt"
        return 1
    fi
    rm -r "$2/emulator" "$2/metal"
}

failed=0
for filter; do
    name=$(printf %s "${filter%/}" | tr -c 'A-Za-z0-9_' - | sed 's/^-/_/')
    if compare "$filter" "$name"; then
        echo "PASS: ${filter%/}: $(sed -n '$s/^They [a-z]*\. //p' "$name/report.txt")"
    else
        echo "FAIL: ${filter%/}: see $PWD/$name"
        failed=1
    fi
done
[ $failed = 0 ] || exit 1
grep -Eq '"verdict":"(identical|within-tolerance)"' ./*/report.json ||
    { echo "FAIL: no dispatch ran on both back ends"; exit 1; }
echo "Every dispatch of the Metal back end agrees with the emulator's."
