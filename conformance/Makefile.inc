# A suite is one file, and needs only `CONFORMANCE_SUITES += FILE`. See harness/conformance.h.
CONFORMANCE_SUITES =
CONFORMANCE_HELPERS =

include conformance/arrays/Makefile.inc
include conformance/host/Makefile.inc
include conformance/language/Makefile.inc
include conformance/library/Makefile.inc
include conformance/textures/Makefile.inc

HARNESS_SOURCES = conformance/harness/test.c conformance/harness/test.h

# The program behind `foil conformance`.
pkglibexec_PROGRAMS += conformance/runner
conformance_runner_SOURCES = $(HARNESS_SOURCES) $(CONFORMANCE_SUITES) $(CONFORMANCE_HELPERS) \
	conformance/harness/conformance.c conformance/harness/conformance.h \
	conformance/harness/runner.c conformance/harness/release.h conformance/harness/runner.h
conformance_runner_LDADD = libfoil.la libsupport.la $(CUNIT_LIBS)

# Unit tests take their `main` and the same macros from here.
check_LIBRARIES += conformance/libunit.a
conformance_libunit_a_SOURCES = conformance/harness/unit_main.c $(HARNESS_SOURCES)
UNIT_LDADD = conformance/libunit.a libsupport.la $(CUNIT_LIBS)

# Each suite runs as its own process, on the interpreter. They run as machine code on the Metal back
# end: the host API's here (see tests/metal), and all of them under `make check-as-mac`.
SUITE_EXECUTOR = interpreter
TESTS += $(CONFORMANCE_SUITES:.c=.suite)
SUITE_LOG_COMPILER = env FOIL_EXECUTOR=$(SUITE_EXECUTOR) conformance/runner --suite
ON_METAL_LOG_COMPILER = env FOIL_EXECUTOR=pocl conformance/runner --backend metal --suite
