#!/bin/sh
# Usage: run.sh FILE.ir
# Runs the cases in one file of IR tests and prints TAP. tests/README.md describes the format.
set -u
: "${MSLC:=${top_builddir:-$PWD}/emulator/compiler/foil-mslc}"
work=$(mktemp -d) || exit 99
trap 'rm -rf "$work"' EXIT

# Case N becomes N.title, N.passes, N.ir, and N.gives or N.fails. What precedes the first case
# starts every input.
awk -v to="$work/" '
    /^=== / { n = sprintf("%03d", n + 1); print substr($0, 5) >(to n ".title"); part = "ir"
              printf "%s", common >(to n ".ir"); next }
    /^--- passes / { if (n) print $3 >(to n ".passes"); else print $3 >(to "passes"); next }
    /^--- (gives|fails)$/ { part = $2; next }
    n { print >(to n "." part); next }
    { common = common $0 "\n" }' "$1"

# Prints the first expected line that is missing. The lines must come in a row, starting anywhere.
# `...` is any text within a line, and any lines if it stands alone.
find_missing() {
    awk '
    function tidy(line) { sub(/;.*/, "", line); gsub(/[ \t]+/, " ", line); gsub(/^ | $/, "", line); return line }
    function add(list, count, line,    label) {
        if (match(line, /^@[^ ]+( (awaited|starts_region|ends_region|mask_spill_slot=[^ ]+))* /) &&
            substr(line, RLENGTH + 1) !~ /^(awaited|starts_region|ends_region|mask_spill_slot=[^ ]+|\.\.\.)$/) {
            list[++count] = substr(line, 1, RLENGTH - 1)
            line = substr(line, RLENGTH + 1)
        }
        if (line != "") list[++count] = line
        return count
    }
    function matches(line, pattern,    parts, count, i, at) {
        count = split(pattern, parts, /\.\.\./)
        line = "\n" line "\n"; parts[1] = "\n" parts[1]; parts[count] = parts[count] "\n"
        for (i = 1; i <= count; i++) {
            if (!(at = index(line, parts[i]))) return 0
            line = substr(line, at + length(parts[i]))
        }
        return 1
    }
    FILENAME == ARGV[1] { wanted_count = add(wanted, wanted_count, tidy($0)); next }
    { found_count = add(found, found_count, tidy($0)) }
    END {
        if (!wanted_count) print "the case expects nothing"
        for (first = 1; first <= wanted_count; first += run + 1) {
            for (run = 0; first + run <= wanted_count && wanted[first + run] != "..."; run++);
            for (best = 0; best < run && done < found_count; done++) {
                for (i = 0; i < run && matches(found[done + 1 + i], wanted[first + i]); i++);
                if (i > best) best = i
                if (i == run) done += run - 1
            }
            if (best < run) { print "missing: " wanted[first + best]; exit }
        }
    }' "$1" "$2"
}

find_problems() {
    passes=$(cat "$1.passes" 2>/dev/null || cat "$work/passes" 2>/dev/null)
    "$MSLC" --ir "$1.ir" ${passes:+--passes "$passes"} >"$work/out" 2>&1
    status=$?
    if [ -f "$1.fails" ]; then
        [ $status = 1 ] || echo "the exit status is $status, not 1"
        find_missing "$1.fails" "$work/out"
    elif [ $status != 0 ]; then
        echo "the exit status is $status"
    else
        find_missing "$1.gives" "$work/out" 2>&1
        "$MSLC" --ir "$work/out" 2>&1 | diff "$work/out" - || echo "the result does not parse back"
    fi
}

failed=0
for title in "$work"/*.title; do
    find_problems "${title%.title}" >"$work/problems"
    if [ -s "$work/problems" ]; then
        echo "not ok - $(cat "$title")"
        sed 's/^/# /' "$work/problems" "$work/out"
        failed=1
    else
        echo "ok - $(cat "$title")"
    fi
done
exit $failed
