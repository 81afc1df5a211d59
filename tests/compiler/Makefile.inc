check_PROGRAMS += tests/compiler/test_sources tests/compiler/test_fuzz
TESTS += tests/compiler/test_sources tests/compiler/test_fuzz tests/compiler/protocol.sh
TESTS += tests/compiler/usage.sh
EXTRA_DIST += tests/compiler/protocol.sh tests/compiler/usage.sh
tests_compiler_test_sources_LDADD = libfoil.la $(UNIT_LDADD)
tests_compiler_test_fuzz_LDADD = libfoil.la $(UNIT_LDADD)
