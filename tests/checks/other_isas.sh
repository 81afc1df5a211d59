#!/bin/sh
# The interpreter and `race` have code for lesser CPUs than this one, which FOIL_ISA selects.
. "${top_srcdir:?}/tests/cli/tap.sh"
export FOIL_EXECUTOR=interpreter FOIL_ISA

for FOIL_ISA in baseline avx2; do
    for suite in library/collectives library/integers library/numbers library/simdgroup_matrices \
        checks/wide_races; do
        succeeds "$suite with $FOIL_ISA" "${top_builddir:?}/conformance/runner" --suite \
            "conformance/$suite.suite"
    done
done
