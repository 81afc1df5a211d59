# `make check-as-mac`: what a Mac would build and run, over a stand-in for Apple's Metal.
EXTRA_DIST += tests/mac/check-as-mac.sh tests/mac/own_kernels.sh
CLEAN_TREES += as-mac

TESTS += tests/mac/own_kernels.sh

if WITH_METAL
if WITH_FRAMEWORK
# It has a copy of libfoil to itself, since the process's own has no emulator. That copy finds the
# compiler as libfoil does, and so must lie in the same folder.
EXTRA_LTLIBRARIES = libmac-stand-in.la
EXTRA_libmac_stand_in_la_SOURCES = tests/mac/stand_in.c
libmac_stand_in_la_SOURCES =
libmac_stand_in_la_CPPFLAGS = $(libfoil_metal_la_CPPFLAGS)
libmac_stand_in_la_LDFLAGS = $(libfoil_metal_la_LDFLAGS) -rpath /nowhere
libmac_stand_in_la_DEPENDENCIES = $(libfoil_metal_la_OBJECTS) \
	tests/mac/libmac_stand_in_la-stand_in.lo libinternal.la
libmac_stand_in_la_LIBADD = $(libmac_stand_in_la_DEPENDENCIES) \
	$(filter-out libfoil.la libsupport.la,$(libfoil_metal_la_LIBADD))
CLEANFILES += libmac-stand-in.la

check-as-mac: all
	@$(MAKE) $(AM_MAKEFLAGS) libmac-stand-in.la
	+@CC='$(CC)' MAKE='$(MAKE)' TEST_CACHE='$(TEST_CACHE)' WERROR='$(WERROR)' \
	FOIL_METAL_FRAMEWORK='$(abs_builddir)/.libs/libmac-stand-in.so' \
		$(SHELL) $(srcdir)/tests/mac/check-as-mac.sh $(srcdir) as-mac
endif
endif

.PHONY: check-as-mac
