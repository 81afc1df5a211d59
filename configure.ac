AC_PREREQ([2.69])
dnl The version stands in <foil/base.h>. After changing it, run `autoreconf -f`.
AC_INIT([Foil],
  m4_esyscmd_s([sed -n 's/^.define FOIL_VERSION_[A-Z]* //p' include/foil/base.h | paste -sd. -]),
  [], [foil])
AC_CONFIG_SRCDIR([include/foil/foil.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability -Wno-override])
AM_SILENT_RULES([yes])

AC_PROG_CC
# The bridge to clang only calls into its libraries, and their headers are slow to compile.
: "${CXXFLAGS=-O1}"
AC_PROG_CXX
AM_PROG_AS
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT([disable-static pic-only])
FOIL_RELOCATABLE
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
m4_ifndef([PKG_PROG_PKG_CONFIG],
  [m4_fatal([pkg-config's macros are missing; on Debian or Ubuntu, install pkg-config])])
PKG_PROG_PKG_CONFIG

AC_DEFINE([_GNU_SOURCE], [1], [Ask glibc for everything.])
AC_DEFINE([_DARWIN_C_SOURCE], [1], [Ask macOS for everything.])
AS_CASE([$host_os], [darwin*], [on_darwin=yes off_darwin=no], [on_darwin=no off_darwin=yes])
AM_CONDITIONAL([ON_DARWIN], [test "$on_darwin" = yes])

FOIL_PART([emulator], [EMULATOR], [$off_darwin], [the emulator (default: except on macOS)])
FOIL_PART([metal], [METAL], [yes], [the Metal back end])
FOIL_PART([framework], [FRAMEWORK], [$enable_emulator],
  [Metal's own API for Linux programs (default: with the emulator)])
AS_IF([test "$enable_emulator$enable_metal" = nono], [AC_MSG_ERROR([no back end is enabled])])
AS_IF([test "$enable_emulator$enable_framework" = noyes],
  [AC_MSG_ERROR([the framework needs the emulator])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_SEARCH_LIBS([dladdr], [dl])
AC_SEARCH_LIBS([iconv_open], [iconv])
FOIL_NEED_MODULE([JANSSON], [jansson >= 2.13], [libjansson-dev])
FOIL_NEED_MODULE([XXHASH], [libxxhash >= 0.8], [libxxhash-dev])
FOIL_NEED_MODULE([ZSTD], [libzstd], [libzstd-dev])
FOIL_NEED_MODULE([PNG], [libpng >= 1.6], [libpng-dev])
FOIL_NEED_MODULE([CUNIT], [cunit], [libcunit1-dev])
AS_IF([test "$enable_metal" = yes || test "$enable_framework" = yes],
  [FOIL_NEED_MODULE([FFI], [libffi], [libffi-dev])])
AS_IF([test "$enable_emulator" = yes],
  [FOIL_NEED_MODULE([OPENCL], [OpenCL], [ocl-icd-opencl-dev])
   FOIL_NEED_LLVM
   FOIL_WANT_POCL])
FOIL_REPORT_MISSING

FOIL_WANT_PYTHON
FOIL_WANT_CFFI

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([emulator: $enable_emulator; Metal back end: $enable_metal; framework: $enable_framework])
