#!/bin/sh
# Records the conformance suite on both back ends into the folder $1, and diffs the two traces.
set -eu
rm -rf "${1:?}"
mkdir -p "$1"
cp "${top_srcdir:?}/tests/trace/check-diff.json" "$1/foil.json"
cd "$1"
for backend in emulator metal; do
    echo "recording on $backend"
    "$FOIL" conformance --backend $backend --record $backend ${FILTER:+--filter "$FILTER"} \
        >$backend.log 2>&1 || { grep -v '^ok' $backend.log; exit 1; }
done
# Some cases run on the emulator alone, so its extra dispatches are no failure.
"$FOIL" diff emulator metal --html report.html --json report.json || [ $? = 1 ]
if grep -Eq '"verdict":"(kernel-differs|inputs-differ|only-in-b)"' report.json ||
    ! grep -q '"verdict":"identical"' report.json; then
    echo "FAIL: see $PWD/report.html"
    exit 1
fi
echo "PASS: every dispatch of the Metal back end agrees with the emulator's"
