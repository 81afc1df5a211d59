dnl Checks for Foil's dependencies. Each one notes what is missing and carries on, so that
dnl FOIL_REPORT_MISSING can name every package at once.

dnl FOIL_PART(option, NAME, default, help)
AC_DEFUN([FOIL_PART],
[AC_ARG_ENABLE([$1], [AS_HELP_STRING([--disable-$1], [leave out $4])], [], [enable_$1=$3])
AM_CONDITIONAL([WITH_$2], [test "$enable_$1" = yes])
AS_IF([test "$enable_$1" = yes], [AC_DEFINE([FOIL_WITH_$2], [1], [Build $4.])])])

dnl FOIL_MISSING(what, Debian package)
AC_DEFUN([FOIL_MISSING],
[foil_missing="$foil_missing
  $1"
foil_packages="$foil_packages $2"])

dnl FOIL_NEED_MODULE(VARIABLE, pkg-config module, Debian package)
AC_DEFUN([FOIL_NEED_MODULE], [PKG_CHECK_MODULES([$1], [$2], [], [FOIL_MISSING([$2], [$3])])])

dnl Finds an LLVM with clang's libraries, and the clang command of the same version.
AC_DEFUN([FOIL_NEED_LLVM],
[AC_ARG_VAR([LLVM_CONFIG], [llvm-config of LLVM 18 or later])
AC_ARG_VAR([CLANG], [clang of the same version as LLVM_CONFIG])
AC_MSG_CHECKING([for LLVM 18 or later and its clang])
foil_try_llvm() {
  foil_llvm=`"$[]1" --version 2>/dev/null | cut -d. -f1`
  test "${foil_llvm:-0}" -ge 18 || return
  test -f "`"$[]1" --includedir`/llvm-c/Core.h" || return
  test -f "`"$[]1" --includedir`/clang/Sema/Sema.h" || return
  test -f "`"$[]1" --libdir`/libclang-cpp.so" || return
  $CXX --version >/dev/null 2>&1 || return
  for foil_name in "${CLANG:-`"$[]1" --bindir`/clang}" "${CLANG:-clang-$foil_llvm}" \
      "${CLANG:-clang$foil_llvm}" "${CLANG:-clang}"; do
    foil_clang=`command -v "$foil_name"` || continue
    test "`"$foil_clang" -dumpversion | cut -d. -f1`" = "$foil_llvm" && return
  done
  return 1
}
foil_found=no
AS_IF([test -n "$LLVM_CONFIG"], [foil_try_llvm "$LLVM_CONFIG" && foil_found=yes],
  [for foil_version in 19 20 21 22 23 24 25 18; do
     for LLVM_CONFIG in llvm-config-$foil_version llvm-config$foil_version \
         /usr/lib/llvm-$foil_version/bin/llvm-config /usr/lib64/llvm$foil_version/bin/llvm-config; do
       foil_try_llvm "$LLVM_CONFIG" && foil_found=yes && break 2
     done
   done
   test $foil_found = yes || { LLVM_CONFIG=llvm-config; foil_try_llvm llvm-config && foil_found=yes; }])
AS_IF([test $foil_found = yes],
  [CLANG=$foil_clang
   AC_MSG_RESULT([$LLVM_CONFIG, $CLANG])
   foil_libdir=`"$LLVM_CONFIG" --libdir`
   AC_SUBST([LLVM_CPPFLAGS], ["-isystem `"$LLVM_CONFIG" --includedir`"])
   AC_SUBST([LLVM_LIBS],
     ["-L$foil_libdir -Wl,-rpath,$foil_libdir `"$LLVM_CONFIG" --libs --system-libs | tr '\n' ' '`"])
   AC_SUBST([CLANG_LIBS], ["-L$foil_libdir -lclang-cpp -lstdc++"])
   AC_DEFINE_UNQUOTED([FOIL_CLANG], ["$CLANG"], [The clang that foil sdk runs.])
   AC_DEFINE_UNQUOTED([FOIL_LLVM_VERSION], ["`"$LLVM_CONFIG" --version`"], [LLVM's version.])],
  [AC_MSG_RESULT([no])
   FOIL_MISSING([a C++ compiler, and clang, its libraries and LLVM, all of one version from 18 on
  (or set LLVM_CONFIG and CLANG)], [g++ clang-19 llvm-19-dev libclang-19-dev libclang-cpp19-dev])])])

dnl PoCL is needed to run and not to build, so its absence is only a warning.
AC_DEFUN([FOIL_WANT_POCL],
[AC_MSG_CHECKING([whether the ICD loader knows PoCL])
AS_IF([grep -qis pocl "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}"/*.icd "$OCL_ICD_VENDORS"],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_WARN([kernels need PoCL to run; on Debian or Ubuntu, install pocl-opencl-icd])
   foil_wanted=" pocl-opencl-icd"])])

dnl Some tests and benchmarks compare with NumPy, and are skipped without it.
AC_DEFUN([FOIL_WANT_PYTHON],
[AC_ARG_VAR([PYTHON], [a Python 3 with NumPy, for tests and benchmarks])
AC_MSG_CHECKING([for a Python with NumPy])
for foil_name in "$PYTHON" python3 /usr/bin/python3 ''; do
  "$foil_name" -c 'import numpy' 2>/dev/null && break
done
PYTHON=$foil_name
AC_MSG_RESULT([${PYTHON:-no}])])

dnl cffi turns the headers into the Python module's declarations, for any Python to use.
AC_DEFUN([FOIL_WANT_CFFI],
[AC_ARG_VAR([CFFI_PYTHON], [a Python 3 with cffi, to build the Python module])
AC_MSG_CHECKING([for a Python with cffi])
for foil_name in "$CFFI_PYTHON" "$PYTHON" python3 /usr/bin/python3 ''; do
  "$foil_name" -c 'import cffi' 2>/dev/null && break
done
CFFI_PYTHON=$foil_name
AC_MSG_RESULT([${CFFI_PYTHON:-no}])
AM_CONDITIONAL([WITH_PYTHON], [test -n "$CFFI_PYTHON"])
AS_IF([test -z "$CFFI_PYTHON"],
  [AC_MSG_WARN([the Python module needs cffi; on Debian or Ubuntu, install python3-cffi])])])

AC_DEFUN([FOIL_REPORT_MISSING],
[AS_IF([test -n "$foil_missing"],
  [AC_MSG_ERROR([these are missing:$foil_missing
On Debian or Ubuntu, run ./quickstart, or:
  sudo apt-get install$foil_packages$foil_wanted])])])
