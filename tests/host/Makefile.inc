TESTS += tests/host/runner.sh
EXTRA_DIST += tests/host/runner.sh

if WITH_EMULATOR
check_PROGRAMS += tests/host/test_surroundings tests/host/test_executors tests/host/test_allocations
TESTS += tests/host/test_surroundings tests/host/test_executors tests/host/test_allocations
tests_host_test_executors_SOURCES = \
	tests/host/test_executors.c tests/host/child.c tests/host/heap.c
tests_host_test_executors_LDADD = libinternal.la $(UNIT_LDADD)
tests_host_test_executors_LDFLAGS = $(tests_host_test_allocations_LDFLAGS)
tests_host_test_surroundings_SOURCES = \
	tests/host/test_surroundings.c tests/host/child.c tests/host/child.h
tests_host_test_surroundings_LDADD = libfoil.la $(UNIT_LDADD)
tests_host_test_allocations_SOURCES = \
	tests/host/test_allocations.c tests/host/heap.c tests/host/heap.h
tests_host_test_allocations_LDADD = libinternal.la $(UNIT_LDADD)
tests_host_test_allocations_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free \
	-Wl,--wrap=strdup,--wrap=strndup,--wrap=posix_memalign
endif

# The host API's suites and the executors' hand-overs, with all of libfoil under ThreadSanitizer.
thread_parts = $(patsubst %.c,thread-sanitizer/%.o,$(filter %.c,$(libsupport_la_SOURCES) \
	$(libinternal_la_SOURCES) $(libruntime_la_SOURCES) $(libtables_la_SOURCES) $(1)))
THREAD_FLAGS = $(AM_CFLAGS) -O1 -g -fsanitize=thread
THREAD_LINK = $(AM_V_CCLD)$(CC) $(THREAD_FLAGS) $(LDFLAGS) -o $@ $^ $(CUNIT_LIBS) $(LIBS) \
	$(filter-out %.la,$(libinternal_la_LIBADD) $(libsupport_la_LIBADD))

thread-sanitizer/%.o: %.c $(filter %.h,$(libinternal_la_SOURCES) $(libruntime_la_SOURCES))
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CC) -I. $(AM_CPPFLAGS) $(CPPFLAGS) $(THREAD_FLAGS) -c -o $@ $<

thread-sanitizer/runner: $(call thread_parts, \
		$(filter conformance/harness/% conformance/host/%,$(conformance_runner_SOURCES)))
	$(THREAD_LINK)

thread-sanitizer/executors: $(call thread_parts,$(tests_host_test_executors_SOURCES)) \
		conformance/libunit.a
	$(THREAD_LINK) $(tests_host_test_executors_LDFLAGS)

check-threads: thread-sanitizer/runner thread-sanitizer/executors $(MORE_THREAD_CHECKS) \
		$(filter emulator/%,$(pkglibexec_PROGRAMS))
	@$(AM_TESTS_ENVIRONMENT) export TSAN_OPTIONS=ignore_noninstrumented_modules=1; \
	thread-sanitizer/executors takes_over,restarts,deep_checks,many_small,neither && thread-sanitizer/runner

clean-local: clean-thread-sanitizer
clean-thread-sanitizer:
	rm -rf thread-sanitizer

.PHONY: check-threads clean-thread-sanitizer
