# serial 1

dnl FOIL_CHECK([MINIMUM-VERSION], [ACTION-IF-FOUND], [ACTION-IF-NOT-FOUND])
dnl Sets FOIL_CFLAGS and FOIL_LIBS for the library, and FOIL to the command. Without a third
dnl argument, a missing Foil is an error.
AC_DEFUN([FOIL_CHECK],
[AC_ARG_VAR([FOIL], [the foil command])
PKG_CHECK_MODULES([FOIL], [foil >= m4_default([$1], [0])],
  [foil_bindir=`$PKG_CONFIG --variable=bindir foil | sed 's/\\\\ / /g'`
   AC_PATH_PROG([FOIL], [foil], [foil], [$foil_bindir$PATH_SEPARATOR$PATH])
   $2],
  [m4_default([$3],
     [AC_MSG_ERROR([Foil m4_ifval([$1], [$1 or later ])was not found; add the folder that holds foil.pc to PKG_CONFIG_PATH])])])])
