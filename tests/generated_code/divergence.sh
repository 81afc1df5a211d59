#!/bin/sh
# Random divergent kernels against a lane-mask interpreter.
[ -n "${PYTHON:-}" ] || exit 77
PYTHONDONTWRITEBYTECODE=1 exec "$PYTHON" "$top_srcdir/tests/generated_code/divergence.py"
