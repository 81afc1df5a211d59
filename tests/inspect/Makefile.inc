check_PROGRAMS += tests/inspect/test_api
TESTS += tests/inspect/watch.sh tests/inspect/coverage.sh tests/inspect/test_api
tests_inspect_test_api_SOURCES = tests/inspect/test_api.c tests/host/child.c
tests_inspect_test_api_LDADD = libfoil.la $(UNIT_LDADD)
EXTRA_DIST += $(call source_tree,tests/inspect)
