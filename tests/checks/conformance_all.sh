#!/bin/sh
# With every check on, conformance gives only the reports that its cases declare. It compiles every
# kernel again, so only `make check-full` runs it.
[ "${FOIL_TEST_FULL:-0}" = 1 ] || exit 77
unset FOIL_TEST_LARGE
FOIL_TEST_FULL=0 FOIL_CHECKS=all exec "${top_builddir:?}/conformance/runner"
