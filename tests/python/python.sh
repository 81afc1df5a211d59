#!/bin/sh
# Usage: python.sh ARGUMENT...
# Runs the tests' Python so that it can import the module from the build tree.

# Python can load a library built with AddressSanitizer only if that runtime is there first.
case ${CFLAGS:-} in *-fsanitize=address*)
    LD_PRELOAD=$($CC -print-file-name=libasan.so)
    export LD_PRELOAD ASAN_OPTIONS=detect_leaks=0
    ;;
esac

export PYTHONPATH="${top_builddir:?}/.libs/foil/python" DYLD_LIBRARY_PATH="$top_builddir/.libs"
export PYTHONDONTWRITEBYTECODE=1 PYTEST_ADDOPTS="-p no:cacheprovider ${PYTEST_ADDOPTS:-}"
exec "${PYTHON:-false}" "$@"
