#!/bin/sh
# Usage: run.sh FILE.metal [LIBRARY]
# Runs one kernel test and prints TAP. tests/README.md describes the format. The commands are given
# LIBRARY in place of the file, if there is one.
set -u
case ${FOIL:=$PWD/foil} in /*) ;; *) FOIL=$PWD/$FOIL ;; esac
cd "$(dirname "$1")" || exit 99
file=$(basename "$1")
stem=${file%.metal}
# shellcheck disable=SC2034 # it is used through eval
library=${2:-$file}
work=$(mktemp -d) || exit 99
trap 'rm -rf "$work"' EXIT
unset FOIL_CHECKS FOIL_SEED

# The directives as `KIND ARGUMENTS`, with each `//+` line joined to the one before.
awk '/^\/\/\+/ { line = line " " substr($0, 4); next }
     /^\/\/ (RUN|FAULT|REFUSE|CHECK|ERROR):/ { if (line) print line; sub(/:/, " "); line = substr($0, 4) }
     END { if (line) print line }' "$file" >"$work/directives"

verbose_line='^foil: [^ ]+: (runs|built by PoCL|defeats the vectoriser)'

# Machine code has no deep checks and no other order of sums. Nothing else may quietly fall back.
check_executor() {
    wanted_way='as machine code'
    kernel=$(sed -n 's/^foil: \([^ ]*\): runs .*/\1/p' "$work/said" | sed 1q)
    deep='--checks [a-z,-]*(all|race|uninitialized|inactive-lane|overflow|undefined|fast-math|nan)|sum_order=|tuned=off'
    if [ "$1" = interpreter ] || echo "$arguments" | grep -qE -- "$deep" ||
        grep '^// INTERPRETED:' "$file" | grep -qw -- "$kernel"; then
        wanted_way='on the interpreter'
    fi
    [ "$(sed -n 's/^foil: [^ ]*: runs //p' "$work/said" | sort -u)" = "$wanted_way" ] ||
        echo "$kind: $arguments did not run $wanted_way: $(grep -E "$verbose_line" "$work/said")"
}

run_directives() {
    options="--option executor=$1 --option verbose=on"
    while read -r kind arguments; do
        case $kind in
        RUN) command=run wanted=0 ;;
        FAULT) command=run wanted=1 ;;
        REFUSE) command=run wanted=2 ;;
        CHECK) command=check wanted=0 ;;
        ERROR) command=check wanted=2 ;;
        esac
        [ $command = check ] || arguments="--ulp 0 $arguments"
        eval "\"\$FOIL\" $command \"\$library\" $options $arguments" \
            </dev/null >>"$work/out" 2>"$work/said"
        status=$?
        grep -vE "$verbose_line" "$work/said" >>"$work/err"
        case $kind in RUN | FAULT) check_executor "$1" ;; esac
        [ $status = $wanted ] || echo "$kind: $arguments gave exit status $status, not $wanted"
    done <"$work/directives"
}

# Each expected line must be part of a later line than the one before, and no report may be left.
compare_messages() {
    awk -v list="$1" '
        function advance() { do more = (getline wanted <list) > 0; while (more && wanted == "") }
        BEGIN { advance() }
        more && index($0, wanted) { advance(); next }
        /: (error|warning): \[[a-z-]+\] / { print "unexpected report: " $0 }
        END { if (more) print "missing from standard error: " wanted }' "$work/err"
}

find_problems() {
    [ -s "$work/directives" ] || echo "the file has no RUN, FAULT, REFUSE, CHECK or ERROR line"
    [ -s "$stem.out" ] || [ -s "$stem.err" ] || grep -q -e --expect "$work/directives" ||
        echo "the test expects nothing: add $stem.out, $stem.err or --expect"
    run_directives "$1"
    if [ -f "$stem.out" ]; then diff -u "$stem.out" "$work/out"; else cat "$work/out"; fi
    if [ -f "$stem.err" ]; then compare_messages "$stem.err"; else cat "$work/err"; fi
}

failed=0
run_case() {
    : >"$work/out"
    : >"$work/err"
    find_problems "$2" >"$work/problems"
    [ -s "$work/problems" ] || { echo "ok - $file$1"; return; }
    echo "not ok - $file$1"
    [ ! -f "$stem.err" ] || { echo "standard error was:"; cat "$work/err"; } >>"$work/problems"
    cut -c 1-400 "$work/problems" | sed -e 's/^/# /' -e 60q
    failed=1
}

if grep -Eq '^(RUN|FAULT) ' "$work/directives"; then
    run_case ", interpreter" interpreter
    run_case ", machine code" pocl
else
    run_case "" auto
fi
exit $failed
