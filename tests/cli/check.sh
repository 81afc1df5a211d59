#!/bin/sh
# foil check, and the cache that it fills.
. "${top_srcdir:?}/tests/cli/tap.sh"
export FOIL_CACHE_DIR="$work/a cache"

mkdir "include me"
echo '#define FACTOR 3' >"include me/factor.h"
cat >two.metal <<'END'
#include "factor.h"
constant bool twice [[function_constant(0)]];
kernel void first(device int *out) { *out = twice ? 2 * FACTOR : FACTOR; }
kernel void NAME(device int *out) { *out = __METAL_VERSION__; }
END
printf 'kernel void broken(device int *out) {\n    *out = missing;\n}\n' >broken.metal
echo 'kernel void other() {}' >other.metal
check() { foil check two.metal -I "include me" -DNAME=second --std metal3.0 "$@"; }

prints "lists the kernels" "first
second" check
prints "builds them" "first
second
built 2 of 2 kernels" check --build
says "shows parameters" 0 "device int *out [[buffer(0)]]" check --verbose --filter 'f*'
says "names the file when there are several" 0 "other (other.metal)" check other.metal
prints "writes a library file" "second" check -o two.foillib --filter second
rm -r "include me"
prints "which needs no sources" "out = 300" \
    foil run two.foillib second --threads 1 --arg out=0 --print out
for flag in --math=safe --std=3.1 -DNAME=third; do
    says "and refuses $flag" 2 "made with other options" foil check two.foillib $flag
done
says "but not its own options" 0 "second" foil check two.foillib -DNAME=second --std 3.0 --math fast
says "a macro may be repeated, empty or bare" 0 "other" foil check other.metal -DA=1 -DA=2 -DB= -DC

says "a compile error has its place" 2 "broken.metal:2:12: error:" foil check broken.metal
capture foil check broken.metal other.metal
[ $status = 2 ] && grep -q '^other' "$work/stdout"
verdict $? "one bad file fails the command, and the rest are checked"
says "a missing include" 2 "factor.h" foil check two.metal
says "a missing file" 2 "absent.metal" foil check absent.metal
says "no file" 2 "no file" foil check
says "a bad version" 2 "--std takes" foil check other.metal --std c++17
says "-o over the source" 2 "overwrite" foil check other.metal -o ./other.metal

echo 'kernel void narrow(device bfloat *x) {}' >narrow.metal
prints "the oldest language" "other.metal needs Metal 3.0 (macOS 13), the oldest that was tried" \
    foil check other.metal --min-std
if has_bfloat; then
    says "a newer one" 0 "narrow.metal needs Metal 3.1 (macOS 14)" foil check narrow.metal --min-std
    also "and why" "  in 3.0: narrow.metal:1:"
fi
says "no language at all" 2 "broken.metal:2:12: error:" foil check broken.metal --min-std
says "a library file has its own" 2 "takes sources" foil check two.foillib --min-std
echo '{"language": 3.0}' >foil.json
says "foil.json pins the language" 2 "bfloat" env FOIL_LANGUAGE= "$FOIL" check narrow.metal
rm foil.json

if ! has_emulator; then
    skip "the cache" "only the emulator has one"
    exit
fi
says "cache shows its folder" 0 "directory = $FOIL_CACHE_DIR" foil cache
succeeds "cache has entries" sh -c '"$FOIL" cache | grep "^entries = [1-9]"'
says "cache --clear" 0 "entries = 0" foil cache --clear
