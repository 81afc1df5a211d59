#!/bin/sh
# Random formulas under fast math.
[ -n "${PYTHON:-}" ] || exit 77
exec "$PYTHON" "$top_srcdir/tests/generated_code/fast_math.py" "$FOIL"
