check_PROGRAMS += tests/npy/test_npy
TESTS += tests/npy/test_npy
tests_npy_test_npy_CPPFLAGS = $(AM_CPPFLAGS) -DNPY_FILES='"$(abs_srcdir)/tests/npy/files"'
tests_npy_test_npy_LDADD = $(UNIT_LDADD)
EXTRA_DIST += $(call source_tree,tests/npy/files) tests/npy/make_files.py
