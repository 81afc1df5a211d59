#!/bin/sh
# The Objective-C and Objective-C++ cases beside this script, built with ARC and without.
. "${top_srcdir:?}/tests/sdk/common.sh"

for ownership in -fobjc-arc -fobjc-weak; do
    succeeds "the cases build with $ownership" "$tools/c++" "$ownership" -fobjc-arc-exceptions -Qunused-arguments -g1 -Wall -Wextra -Werror \
        -x objective-c "$top_srcdir"/tests/objc/*.m -x objective-c++ "$top_srcdir"/tests/objc/*.mm \
        -framework Foundation -o cases
    start ./cases || failures=$((failures + 1))
done
