values_under_test = src/cli/cli.c src/cli/layout.c src/cli/value_files.c src/cli/values.c

check_PROGRAMS += tests/fuzz/replay-values
tests_fuzz_replay_values_SOURCES = tests/fuzz/values.c tests/fuzz/replay.c tests/fuzz/target.h \
	$(values_under_test)
tests_fuzz_replay_values_LDADD = libfoil.la libsupport.la
TESTS += tests/fuzz/values.sh
EXTRA_DIST += tests/fuzz/values.sh $(call source_tree,tests/fuzz/values-cases)
CLEAN_TREES += tests/fuzz/values-corpus tests/fuzz/values-fuzzer

# Fuzzes argument values and .npy files with libFuzzer. Findings go in tests/fuzz/values-cases.
FUZZ_SECONDS = 60
fuzz-values: libfoil.la FORCE
	$(MKDIR_P) tests/fuzz/values-corpus
	$(CLANG) -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(DEFAULT_INCLUDES) $(AM_CPPFLAGS) -o tests/fuzz/values-fuzzer \
		$(addprefix $(srcdir)/,tests/fuzz/values.c $(values_under_test) \
			$(filter %.c,$(libsupport_la_SOURCES))) \
		-L.libs -Wl,-rpath,'$(abs_builddir)/.libs' -lfoil $(libsupport_la_LIBADD)
	tests/fuzz/values-fuzzer -max_total_time=$(FUZZ_SECONDS) -close_fd_mask=2 -max_len=1024 \
		tests/fuzz/values-corpus $(srcdir)/tests/fuzz/values-cases
