CONFORMANCE_SUITES += conformance/checks/random_races.c conformance/checks/reports.c
CONFORMANCE_HELPERS += conformance/checks/checked.c conformance/checks/checked.h
checks_shell_tests = tests/checks/conformance_all.sh tests/checks/exec.sh tests/checks/race_memory.sh \
	tests/checks/seed.sh tests/checks/workers.sh

if WITH_EMULATOR
check_PROGRAMS += tests/checks/buffer_shadow
TESTS += tests/checks/buffer_shadow $(checks_shell_tests)
tests_checks_buffer_shadow_LDADD = emulator/runtime/libruntime_la-buffer_shadow.lo $(UNIT_LDADD)
endif
EXTRA_DIST += $(checks_shell_tests)
