#!/bin/sh
# Random kernels on each executor, against an oracle in NumPy.
[ -n "${PYTHON:-}" ] || exit 77
PYTHONDONTWRITEBYTECODE=1 exec "$PYTHON" "$top_srcdir/tests/generated_code/random_kernels.py" \
    "$top_builddir/tests/generated_code/launcher"
