#!/bin/sh
# A run that selects no case must not pass.
. "${top_srcdir:?}/tests/cli/tap.sh"

runner() { "${top_builddir:?}/conformance/runner" "$@"; }

says "a suite that is not there" 2 "no test matches" runner --suite conformance/absent.c
says "a filter that matches nothing" 2 "no test matches" runner --filter absent/absent
