# Sourced by shell tests. Each starts in an empty folder, and prints a TAP line for each case.
# shellcheck shell=sh
set -u
work=$(mktemp -d) || exit 99
failures=0
trap 'code=$?; cd /; rm -rf "$work"; [ $code != 0 ] || exit $((failures != 0))' EXIT
mkdir "$work/cwd" && cd "$work/cwd" || exit 99
unset FOIL_CHECKS FOIL_SEED

foil() { "$FOIL" "$@"; }

# What a Mac may lack.
has_emulator() { foil info --backend emulator >/dev/null 2>&1; }
has_checks() { foil info 2>/dev/null | grep -qx '  checks: yes'; }
has_bfloat() {
    echo 'kernel void k(device bfloat *x) {}' >"$work/bfloat.metal"
    foil check "$work/bfloat.metal" >/dev/null 2>&1
}
skip() { echo "ok - $1 # SKIP $2"; }

# capture COMMAND...: sets $status, and keeps the output for the checks below.
capture() {
    status=0
    "$@" >"$work/stdout" 2>"$work/messages" </dev/null || status=$?
    # Metal announces its validation layers.
    sed '/ Metal [A-Z]* Validation Enabled$/d' "$work/messages" >"$work/stderr"
}

verdict() {
    if [ "$1" = 0 ]; then echo "ok - $2"; return; fi
    failures=$((failures + 1))
    echo "not ok - $2"
    { echo "exit status $status"; tail -n 25 "$work/stdout" "$work/stderr"; } | sed 's/^/# /'
}

# succeeds NAME COMMAND...
succeeds() {
    name=$1; shift
    capture "$@"
    verdict $status "$name"
}

# prints NAME OUTPUT COMMAND...: succeeds with exactly this output and no messages.
prints() {
    name=$1 wanted=$2; shift 2
    capture "$@"
    [ $status = 0 ] && [ "$(cat "$work/stdout")" = "$wanted" ] && [ ! -s "$work/stderr" ]
    verdict $? "$name"
}

# says NAME STATUS PART COMMAND...: has this status, and PART in its output or, if the status is not
# 0, in its messages.
says() {
    name=$1 wanted=$2 part=$3; shift 3
    capture "$@"
    if [ "$wanted" = 0 ]; then stream=stdout; else stream=stderr; fi
    [ $status = "$wanted" ] && grep -qF -e "$part" "$work/$stream"
    verdict $? "$name"
}

# shows NAME PART COMMAND...: finds a difference, and prints PART.
shows() {
    name=$1 part=$2; shift 2
    capture "$@"
    [ $status = 1 ] && grep -qF -e "$part" "$work/stdout"
    verdict $? "$name"
}

# also NAME PART: the latest command printed PART too.
also() {
    grep -qF -e "$2" "$work/stdout"
    verdict $? "$1"
}
