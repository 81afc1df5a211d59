if WITH_PYTHON
TESTS += tests/python/module.sh
endif
EXTRA_DIST += $(call source_tree,tests/python)
