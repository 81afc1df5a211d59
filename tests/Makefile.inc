# How tests run. They share one compile cache in the build tree, and ignore the user's settings.
# LeakSanitizer can crash when it guesses the bounds of a loaded library's thread-local storage.
TEST_CACHE = $(abs_builddir)/test-cache
AM_TESTS_ENVIRONMENT = \
	unset FOIL_STRICT FOIL_VERBOSE FOIL_BACKEND FOIL_STORAGE FOIL_TIMEOUT FOIL_RECORD FOIL_REPORT_DIR; \
	unset FOIL_POISON GITHUB_ACTIONS GITHUB_WORKSPACE; \
	unset FOIL_WATCH FOIL_WATCH_THREAD FOIL_LOG_THREADS FOIL_COVERAGE; \
	export FOIL_LANGUAGE='$(TEST_LANGUAGE)' top_srcdir='$(abs_srcdir)' top_builddir='$(abs_builddir)' \
		FOIL='$(abs_builddir)/foil' FOIL_VERIFY_IR=1 FOIL_CACHE_DIR='$(TEST_CACHE)' \
		CC='$(CC)' CFLAGS='$(CFLAGS)' PYTHON='$(PYTHON)' \
		ASAN_OPTIONS=allocator_may_return_null=1:intercept_tls_get_addr=0:exitcode=86 \
		UBSAN_OPTIONS=exitcode=86 \
		LSAN_OPTIONS='suppressions="$(abs_srcdir)/tests/leaks.supp":print_suppressions=0';
SH_LOG_COMPILER = $(SHELL)

# In place of Automake's summary, which counts programs and not the cases in them.
selected_logs = $(filter-out $(addsuffix %,$(EXCEPT)),$(TEST_LOGS))
check-TESTS:
	@rm -f $(selected_logs) $(selected_logs:.log=.trs)
	@$(MAKE) $(AM_MAKEFLAGS) -k $(selected_logs); \
	$(SHELL) $(srcdir)/build-aux/count-cases $(selected_logs)

# Builds the release tarball under AddressSanitizer and UBSan, and tests it. It shares this tree's
# cache, so after `make check` Foil's compiler runs again but PoCL's need not. The suites use that
# machine code, as the interpreter is too slow here for their long launches; other tests cover it.
SANITIZER_CFLAGS = -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
check-sanitizers:
	@$(MAKE) $(AM_MAKEFLAGS) distcheck TEST_CACHE='$(TEST_CACHE)' SUITE_EXECUTOR=auto \
		DISTCHECK_CONFIGURE_FLAGS="--quiet CC='$(CC)' CFLAGS='$(SANITIZER_CFLAGS)'"

check-full:
	@FOIL_TEST_FULL=1 $(MAKE) $(AM_MAKEFLAGS) check

CLEAN_TREES += test-cache

.PHONY: check-sanitizers check-kernels check-full
EXTRA_DIST += build-aux/count-cases tests/leaks.supp

check_PROGRAMS += tests/support/test_support
TESTS += tests/support/test_support
tests_support_test_support_SOURCES = \
	tests/support/files.c tests/support/numbers.c tests/support/strings.c
tests_support_test_support_LDADD = $(UNIT_LDADD)
