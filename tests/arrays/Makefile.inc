check_PROGRAMS += examples/conjugate_gradient examples/heat examples/kmeans examples/union_column
examples_conjugate_gradient_LDADD = libfoil.la
examples_heat_LDADD = libfoil.la -lm
examples_kmeans_LDADD = libfoil.la
examples_union_column_LDADD = libfoil.la
TESTS += tests/arrays/examples.sh tests/arrays/numpy.sh
EXTRA_DIST += tests/arrays/dlpack.py tests/arrays/examples.sh tests/arrays/numpy.sh \
	tests/arrays/records.py

if WITH_EMULATOR
check_PROGRAMS += tests/arrays/test_allocations
TESTS += tests/arrays/test_allocations
tests_arrays_test_allocations_SOURCES = \
	tests/arrays/rounds.c tests/arrays/rounds.h tests/arrays/test_conjugate_gradient.c \
	tests/arrays/test_kmeans.c tests/arrays/test_allocations.c tests/host/heap.c tests/host/heap.h
tests_arrays_test_allocations_LDADD = $(tests_host_test_allocations_LDADD)
tests_arrays_test_allocations_LDFLAGS = $(tests_host_test_allocations_LDFLAGS) \
	-Wl,--wrap=foil_buffer_read,--wrap=foil_buffer_write,--wrap=foil_buffer_map \
	-Wl,--wrap=foil_buffer_wait,--wrap=foil_device_wait
endif
