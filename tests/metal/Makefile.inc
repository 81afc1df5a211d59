if WITH_METAL
check_PROGRAMS += tests/metal/test_includes
TESTS += tests/metal/test_includes
tests_metal_test_includes_LDADD = libinternal.la $(UNIT_LDADD)

if WITH_FRAMEWORK
BUILT_FRAMEWORK = $(abs_builddir)/.libs/libfoil-metal.so

check_PROGRAMS += tests/metal/test_backend
TESTS += tests/metal/test_backend
tests_metal_test_backend_CPPFLAGS = $(AM_CPPFLAGS) $(OBJC_CPPFLAGS) \
	-DFRAMEWORK='"$(BUILT_FRAMEWORK)"'
tests_metal_test_backend_LDADD = libfoil-metal.la libfoil.la $(UNIT_LDADD)

# The host API's suites again, on the Metal back end. `make check-as-mac` runs them all there.
ON_METAL_SUITES = $(patsubst %.c,metal-over-emulator/%.on_metal, \
	$(filter conformance/host/%,$(CONFORMANCE_SUITES)))
# Automake cannot see into that list, so only make may.
$(eval TESTS += $$(ON_METAL_SUITES))
AM_TESTS_ENVIRONMENT += export FOIL_METAL_FRAMEWORK='$(BUILT_FRAMEWORK)';
endif
endif

# No test is a file. Naming each one tells make which of the two runs a log belongs to.
$(CONFORMANCE_SUITES:.c=.suite) $(ON_METAL_SUITES): ; @:

# Each follows its run on the emulator, and so finds its libraries in the cache.
$(foreach log,$(ON_METAL_SUITES:.on_metal=.log),$(eval $(log): | $(log:metal-over-emulator/%=%)))

check-darwin:
	LLVM_CONFIG='$(LLVM_CONFIG)' $(SHELL) $(srcdir)/build-aux/check-darwin $(srcdir) darwin

.PHONY: check-darwin
CLEAN_TREES += darwin metal-over-emulator
EXTRA_DIST += build-aux/check-darwin
