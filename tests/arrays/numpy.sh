#!/bin/sh
# DLPack tensors, and files of structs and unions, to and from NumPy.
[ -n "${PYTHON:-}" ] || exit 77
library=${top_builddir:?}/.libs/$(sed -n "s/^dlname='\(.*\)'/\1/p" "$top_builddir/libfoil.la")

# Python can load a library built with AddressSanitizer only if that runtime is there first.
case ${CFLAGS:-} in *-fsanitize=address*)
    LD_PRELOAD=$($CC -print-file-name=libasan.so)
    export LD_PRELOAD ASAN_OPTIONS=detect_leaks=0
    ;;
esac

"$PYTHON" "${top_srcdir:?}/tests/arrays/dlpack.py" "$library" &&
    "$PYTHON" "$top_srcdir/tests/arrays/records.py" "$library"
