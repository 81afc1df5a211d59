#!/bin/sh
# Usage: check-as-mac.sh SOURCE-DIRECTORY WORK-DIRECTORY
#
# Builds Foil as macOS does, with no emulator, and runs its `make check` over the stand-in that
# FOIL_METAL_FRAMEWORK names, with Metal's validation on. It runs twice: in the newest language, as
# on a new Mac, and in the oldest that the back end supports. No Apple hardware takes part.
set -eu
oldest_language=3.0

fail() { printf 'check-as-mac: %s\n' "$*" >&2; exit 1; }

source_dir=$(cd "$1" && pwd)
mkdir -p "$2"
cd "$2"

if [ ! -f Makefile ]; then
    "$source_dir/configure" --quiet --disable-emulator ${WERROR:+--enable-werror} CC="$CC" CFLAGS=-Og
fi
$MAKE -s Makefile libtool
# A Mac's libraries do not end in .so.
sed 's/^shrext_cmds=.*/shrext_cmds=".dylib"/' libtool >libtool.new && cat libtool.new >libtool
rm libtool.new
$MAKE -s all >build.log 2>&1 || { cat build.log; fail "the build failed"; }

export MTL_DEBUG_LAYER=1
FOIL_CACHE_DIR=$TEST_CACHE ./foil info >info.txt 2>&1 || { cat info.txt; fail "foil info failed"; }
grep -q 'Metal API Validation Enabled' info.txt || fail "validation is not on"
grep -q 'MSL: up to 4\.1' info.txt || fail "the back end does not find the stand-in's newest language"
! ./foil info --backend emulator >/dev/null 2>&1 || fail "the build has an emulator"

passed=0 failed=0
for language in newest $oldest_language; do
    echo "As a Mac, in Metal $language:"
    # The second run is for the compiler's sake, so it need not wait for machine code.
    executor=interpreter
    [ $language != newest ] || executor=${AS_MAC_EXECUTOR:-pocl}
    status=0
    $MAKE -s check TEST_CACHE="$TEST_CACHE" TEST_LANGUAGE=$language SUITE_EXECUTOR="$executor" \
        >"$language.txt" 2>&1 || status=$?
    counts=$(sed -n 's/^\([0-9]*\) passed, \([0-9]*\) failed$/\1 \2/p' "$language.txt")
    grep -Ev '^PASS: |^  [A-Z]+ +[a-z]|^make(\[[0-9]*\])?: |^[0-9]+ passed, ' "$language.txt" || true
    [ -n "$counts" ] || fail "the tests did not run"
    [ $status = 0 ] || [ "${counts#* }" != 0 ] || fail "make check failed, although no case did"
    passed=$((passed + ${counts% *})) failed=$((failed + ${counts#* }))
    # A whole test may skip only for want of NumPy, so otherwise it is one that a Mac never runs.
    if grep -q '^PYTHON = .' Makefile && grep -q '^SKIP: ' "$language.txt"; then
        echo "not ok - a whole test was skipped"
        failed=$((failed + 1))
    fi
done
echo "$passed passed, $failed failed"
[ $failed = 0 ]
