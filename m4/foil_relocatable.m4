dnl Where the loader knows $ORIGIN, libraries get no absolute run path from libtool, and
dnl packaging/Makefile.inc gives them and the programs a relative one. Call it after LT_INIT.
AC_DEFUN([FOIL_RELOCATABLE],
[AS_CASE([$host_os], [linux*], [hardcode_into_libs=no ORIGIN_RUNPATH=yes], [ORIGIN_RUNPATH=no])
AC_SUBST([ORIGIN_RUNPATH])])
