#!/bin/sh
# Random divergent kernels against a lane-mask interpreter.
PYTHONDONTWRITEBYTECODE=1 exec "$PYTHON" "$top_srcdir/tests/generated_code/divergence.py"
