#!/bin/sh
# The Python module's tests, on the platform's own back end. PYTEST_ADDOPTS selects among them.
if ! "${PYTHON:-false}" -c 'import cffi, pytest' 2>/dev/null; then
    echo "ok - the Python module # SKIP needs NumPy, cffi and pytest"
    exit
fi

unset FOIL_CHECKS FOIL_SEED
export FOIL_EXECUTOR=interpreter
exec sh "${top_srcdir:?}/tests/python/python.sh" -m pytest -q "$top_srcdir/tests/python"
