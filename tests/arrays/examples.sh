#!/bin/sh
# The array examples. The plate's peak is exp(-2 pi^2 t).
. "${top_srcdir:?}/tests/cli/tap.sh"

prints "heat follows the exact solution" "t = 0.0122  peak = 0.786  error = 0.0000
t = 0.0244  peak = 0.618  error = 0.0000" "${top_builddir:?}/examples/heat"

prints "a union column is cleaned, filled and sorted" \
    "raw      [   21.5 missing      19     999 missing    22.5]
gaps     [1 3 4]
mean     21
filled   [21.5 21.5   19   19   19 22.5]
sorted   [     19    21.5    22.5 missing missing missing]" "$top_builddir/examples/union_column"

prints "k-means finds the centres that the points were drawn around" "centre 0: 9.0 2.0 2.0
centre 1: 2.0 9.0 2.0
centre 2: 2.0 2.0 9.0" "$top_builddir/examples/kmeans"

# A 32 by 32 grid has 1024 points, and 2 * 31 * 32 pairs of neighbours with two entries each.
prints "conjugate gradients reach the known solution" "4992 entries, error 0.000" \
    "$top_builddir/examples/conjugate_gradient"
