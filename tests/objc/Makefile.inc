TESTS += tests/objc/suite.sh
EXTRA_DIST += $(call source_tree,tests/objc)
