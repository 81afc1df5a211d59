#!/bin/sh
# <Metal/Metal.h> from Objective-C, and what the environment changes about the device.
. "${top_srcdir:?}/tests/sdk/common.sh"

succeeds "the host compiles" foil sdk -- cc -Wall -Wextra -Werror -fobjc-arc -framework MetalKit \
    "$top_srcdir/tests/framework/compute.m" -o compute
echo '#import <Metal/Metal.h>
MTLResourceOptions both = MTLResourceStorageModeShared | MTLResourceHazardTrackingModeUntracked;' >plus.mm
succeeds "the header is Objective-C++ too, without ARC" \
    foil sdk -- c++ -Wall -Wextra -Werror -fsyntax-only plus.mm

start MTL_DEBUG_LAYER=1 ./compute >results 2>messages
verdict $? "it passes the validation layer"
cat results
succeeds "which announces itself" grep -q ' compute\[.*\] Metal API Validation Enabled$' messages
prints "the only reports are the read and the write past a heap's buffer" \
    "$(printf 'error: [out-of-bounds]\n%.0s' 1 2)" grep -o '\(error\|warning\): \[[a-z-]*\]' messages

prints "the device is like an M2" "applegpu_g14g 16384" start ./compute describe
prints "unless it is told otherwise" "applegpu_g15d 4" \
    start FOIL_ARCHITECTURE=applegpu_g15d FOIL_PAGE_SIZE=4 ./compute describe
says "a page size that cannot be" 1 "page_size must be a power of two, not '3'" \
    start FOIL_PAGE_SIZE=3 ./compute describe
succeeds "a function with no constants of its own needs no values" start ./compute next
says "one with constants must be specialised" 134 "scaled cannot be used to build a pipeline" \
    start ./compute scaled
