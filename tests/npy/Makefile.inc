check_PROGRAMS += tests/npy/test_npy
TESTS += tests/npy/test_npy
tests_npy_test_npy_SOURCES = tests/npy/test_npy.c src/support/npy.c src/support/npy_convert.c \
	src/support/npy_header.c
tests_npy_test_npy_CPPFLAGS = $(AM_CPPFLAGS) -DNPY_FILES='"$(abs_srcdir)/tests/npy/files"'
tests_npy_test_npy_LDADD = -lcunit -lm
EXTRA_DIST += tests/npy/files tests/npy/make_files.py
