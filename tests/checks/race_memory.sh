#!/bin/sh
# `race` keeps its history within a limit, and still works after dropping it.
[ "${FOIL_TEST_FULL:-0}" = 1 ] || exit 77
. "${top_srcdir:?}/tests/cli/tap.sh"

cat >fill.metal <<'END'
kernel void fill(device uchar *out, uint i [[thread_position_in_grid]],
                 uint count [[threads_per_grid]]) {
    out[i == count - 1 ? i - 1024 : i] = i == count - 1;
}
END

# The whole history of these bytes would take 4.8 GB.
# shellcheck disable=SC3045 # dash and bash both have it
ulimit -d 3500000
says "a race at the end of a large launch" 1 "fill.metal:3:40: error: [race]" foil run fill.metal \
    fill --checks race --threads 150000000 --group-size 256 --arg out=uninit:150000000
