#!/bin/sh
# The inputs that `make fuzz-values` starts from, which include each one that has found a fault.
exec "${top_builddir:?}/tests/fuzz/replay-values" "${top_srcdir:?}"/tests/fuzz/values-cases/*
