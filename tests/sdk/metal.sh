#!/bin/sh
# xcrun, metal, metallib, and the commands that describe the machine.
. "${top_srcdir:?}/tests/sdk/common.sh"
metal() { "$tools/xcrun" -sdk macosx metal "$@"; }
metallib() { "$tools/xcrun" --sdk macosx metallib "$@"; }
result() { foil run "$1" "$2" --threads 1 --arg out=0 --print out; }

mkdir include
echo '#include "inner.h"' >include/outer.h
printf '#pragma once\n#include <metal_math>\n#define BASE 40\n' >include/inner.h
cat >first.metal <<'END'
#include <metal_stdlib>
#include <outer.h>
static int own() { return EXTRA; }
kernel void first(device int *out) { out[0] = BASE + own(); }
END
cat >second.metal <<'END'
static int own() { return __METAL_VERSION__; }
kernel void second(device int *out) { out[0] = own(); }
END

prints "compiles to an .air file" "" metal -x metal -Wall -O2 -gline-tables-only -frecord-sources \
    -fno-fast-math -Iinclude -DEXTRA=9 -UEXTRA -D EXTRA=2 -MMD -MP -c first.metal
prints "and lists its headers for make" \
    "$(printf 'first.air: first.metal \\\n  include/outer.h \\\n  include/inner.h\ninclude/outer.h:\ninclude/inner.h:')" \
    cat first.d
prints "takes a deployment target" "" metal -mmacosx-version-min=14.0 -c second.metal -o second.air
prints "metallib links" "" metallib first.air second.air -o both.metallib
mv include gone
prints "each source keeps its flags and headers" "out = 42" result both.metallib first
prints "and its static functions" "out = 310" result both.metallib second
mv gone include
says "a duplicate kernel is named" 2 "duplicate symbol 'second'" metallib second.air both.metallib
prints "metal links sources and .air files" "" metal -std=metal3.0 second.metal first.air
prints "into default.metallib" "out = 300" result default.metallib second
piped() { metal -c - -o - <second.metal | metallib - -o piped.metallib && result piped.metallib second; }
prints "pipes work" "out = 320" piped
echo '#define EXTRA 5' >extra.h
forced() { metal -include extra.h -I include first.metal -o forced.metallib && result forced.metallib first; }
prints "-include works" "out = 45" forced

echo 'kernel void k(device int *out) { out[0] = missing; }' >bad.metal
says "a compile error has its place" 2 "bad.metal:1:43: error:" metal -c bad.metal
prints "and leaves no output" "" find . -name bad.air
says "an unknown flag is an error" 2 "'-fdenormal-fp-math=ieee' is not supported" \
    metal -fdenormal-fp-math=ieee -c second.metal
says "so is a bad version" 2 "invalid value in '-std=c++17'" metal -std=c++17 -c second.metal
says "a source is never overwritten" 2 "would overwrite" metal -c second.metal -o ./second.metal

prints "-E expands macros, and keeps the system's includes" \
    "$(printf '#include <metal_stdlib>\n#include <metal_math>\nstatic int own() { return 1; }\nkernel void first(device int *out) { out[0] = 40 + own(); }')" \
    metal -E -P -C -Iinclude -DEXTRA first.metal
tree() { { metal -E -H -Iinclude first.metal >/dev/null; } 2>&1; }
prints "-H shows the user's headers" "$(printf '. include/outer.h\n.. include/inner.h')" tree
prints "zsh finds xcrun where a Mac has it" 400 foil sdk --macos 26.0 -- \
    zsh -c 'echo __METAL_VERSION__ | /usr/bin/xcrun metal -E -x metal -P - | tail -1'

prints "xcrun finds a tool" "$tools/metal" "$tools/xcrun" -f metal
says "and names one that is missing" 72 'utility "actool"' "$tools/xcrun" actool
says "or an SDK" 2 '"iphoneos" cannot be located' "$tools/xcrun" -sdk iphoneos metal
prints "the versions agree" "$(printf '15.5\n15.5')" \
    foil sdk sh -c 'sw_vers -productVersion && xcrun --show-sdk-version'
prints "sysctl counts cores" "$(getconf _NPROCESSORS_ONLN)" "$tools/sysctl" -n hw.ncpu
prints "uname tells the truth" "$(uname -sm)" foil sdk -- uname -sm
prints "unless asked not to" "Darwin arm64" foil sdk --pretend uname,arm64 -- uname -m -s
says "an unknown pretence is refused" 2 "not 'windows'" foil sdk --pretend windows -- true
says "the command's status is passed on" 7 "seven" foil sdk -- sh -c 'echo seven >&2; exit 7'
says "a missing command is named" 2 "cannot run 'no-such-build'" foil sdk -- no-such-build
