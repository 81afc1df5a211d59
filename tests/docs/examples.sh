#!/bin/sh
# PAGES may name the Markdown files to try.
[ -n "${PYTHON:-}" ] || exit 77
export FOIL_STRICT=on
# shellcheck disable=SC2086
exec "$PYTHON" "${top_srcdir:?}/tests/docs/examples.py" ${PAGES:-}
