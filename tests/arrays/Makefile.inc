check_PROGRAMS += examples/heat examples/union_column
examples_heat_LDADD = libfoil.la -lm
examples_union_column_LDADD = libfoil.la
TESTS += tests/arrays/dlpack.sh tests/arrays/examples.sh
EXTRA_DIST += tests/arrays/dlpack.py tests/arrays/dlpack.sh tests/arrays/examples.sh

if WITH_EMULATOR
check_PROGRAMS += tests/arrays/test_allocations
TESTS += tests/arrays/test_allocations
tests_arrays_test_allocations_SOURCES = \
	tests/arrays/test_allocations.c tests/host/heap.c tests/host/heap.h
tests_arrays_test_allocations_LDADD = $(tests_host_test_allocations_LDADD)
tests_arrays_test_allocations_LDFLAGS = $(tests_host_test_allocations_LDFLAGS)
endif
