# Every .metal file below this folder is a test. See tests/README.md.
find_kernel_tests = cd $(srcdir) && find tests/kernels -name '*.metal' | LC_ALL=C sort
KERNEL_TESTS := $(shell $(find_kernel_tests))
# Automake cannot see into that list, so only make may.
$(eval TESTS += $$(KERNEL_TESTS))
METAL_LOG_COMPILER = $(SHELL) $(srcdir)/tests/kernels/run.sh
EXTRA_DIST += $(call source_tree,tests/kernels)

# `make check-kernels ONLY=tests/kernels/basic` builds only the command and its helpers.
ONLY = tests/kernels
check-kernels: foil $(filter emulator/%,$(pkglibexec_PROGRAMS))
	@$(MAKE) $(AM_MAKEFLAGS) -s check-TESTS TESTS='$(filter $(addsuffix %,$(ONLY)),$(KERNEL_TESTS))'
