#!/bin/sh
# DLPack tensors to and from NumPy.
library=${top_builddir:?}/.libs/libfoil.so
[ -n "${PYTHON:-}" ] && [ -e "$library" ] || exit 77

# Python can load a library built with AddressSanitizer only if that runtime is there first.
case ${CFLAGS:-} in *-fsanitize=address*)
    LD_PRELOAD=$($CC -print-file-name=libasan.so)
    export LD_PRELOAD ASAN_OPTIONS=detect_leaks=0
    ;;
esac

exec "$PYTHON" "${top_srcdir:?}/tests/arrays/dlpack.py" "$library"
