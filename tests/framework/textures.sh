#!/bin/sh
# Textures and samplers from Objective-C.
. "${top_srcdir:?}/tests/sdk/common.sh"

succeeds "the host compiles" foil sdk -- cc -Wall -Wextra -Werror -fobjc-arc -framework Metal \
    "$top_srcdir/tests/framework/textures.m" -o textures
start MTL_DEBUG_LAYER=1 FOIL_CHECKS=all FOIL_RECORD=trace ./textures >results 2>messages
verdict $? "it passes the validation layer"
cat results
prints "and every check" "" sed '/Validation Enabled$/d' messages
says "its trace replays" 0 "5 dispatches: 5 identical" foil replay trace
if [ -n "${FOIL_METAL_FRAMEWORK:-}" ]; then
    says "on the Metal back end too" 0 "5 dispatches: 5 identical" \
        foil replay trace --backend metal --record again
    says "whose own trace is the same" 0 "5 dispatches: 5 identical" foil diff trace again
fi

# goes_on NAME MISTAKE PART: the program's expectation holds, and a message has PART.
goes_on() {
    capture start ./textures "$2"
    grep -q '^ok' "$work/stdout" && grep -qF -e "$3" "$work/stderr"
    verdict $? "$1"
}

goes_on "a missing usage is a warning" usage "'out' has access::write, and its texture's usage (0x1) lacks writing"
goes_on "a blit past the edge fails" region "destinationOrigin:]: the region has 2 from 1 along x"
goes_on "a compressed format gives nil" compressed "compressed pixel formats, such as bc7_rgbaunorm"
says "a bad descriptor aborts" 134 "the width is 16385" start ./textures wide
