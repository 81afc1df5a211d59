trace_test_flags = $(AM_CPPFLAGS) -DTRACE_TESTS='"$(abs_srcdir)/tests/trace"'

if WITH_EMULATOR
check_PROGRAMS += tests/trace/test_trace
TESTS += tests/trace/test_trace tests/trace/commands.sh tests/trace/files.sh
tests_trace_test_trace_SOURCES = \
	tests/trace/diffs.c tests/trace/pools.c tests/trace/replays.c \
	tests/trace/recording.c tests/trace/recording.h
tests_trace_test_trace_CPPFLAGS = $(trace_test_flags)
tests_trace_test_trace_LDADD = libfoil.la $(UNIT_LDADD)
endif
TESTS += tests/trace/edits.sh
EXTRA_DIST += tests/trace/commands.sh tests/trace/edits.sh tests/trace/files.sh \
	tests/trace/kernels.metal \
	$(call source_tree,tests/trace/version-1 tests/trace/version-2) \
	tests/trace/check-diff.sh tests/trace/check-diff.json

check_PROGRAMS += tests/trace/test_line_diff tests/trace/test_mutations
TESTS += tests/trace/test_line_diff tests/trace/test_mutations
tests_trace_test_line_diff_LDADD = libinternal.la $(UNIT_LDADD)
tests_trace_test_mutations_SOURCES = tests/trace/fuzz.c tests/trace/mutations.c
tests_trace_test_mutations_CPPFLAGS = $(trace_test_flags)
tests_trace_test_mutations_LDADD = libfoil.la $(UNIT_LDADD)

# Fuzzes the trace reader, the diff and the reports with libFuzzer.
fuzz-trace: libinternal.la FORCE
	$(MKDIR_P) tests/trace/corpus
	cp -f $(srcdir)/tests/trace/version-1/trace.jsonl tests/trace/corpus
	$(CLANG) -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(DEFAULT_INCLUDES) $(trace_test_flags) -o tests/trace/fuzzer \
		$(addprefix $(srcdir)/,tests/trace/fuzz.c src/core/objects/reflection.c \
			$(filter src/trace/%.c,$(libinternal_la_SOURCES))) \
		.libs/libinternal.a $(filter-out %.la,$(libinternal_la_LIBADD)) $(libsupport_la_LIBADD)
	tests/trace/fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=10 -only_ascii=1 tests/trace/corpus

# Off a Mac, the Metal back end runs over the emulator. FILTER=PATTERN selects cases.
check-diff: all FORCE
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/tests/trace/check-diff.sh diff-check \
		$(if $(FILTER),'$(FILTER)',$(CONFORMANCE_SUITES:conformance/%.c=%/))
CLEAN_TREES += diff-check tests/trace/corpus tests/trace/fuzzer
