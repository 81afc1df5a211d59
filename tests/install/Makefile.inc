TESTS += tests/install/installed.sh tests/docs/examples.sh
EXTRA_DIST += tests/README.md $(call source_tree,tests/docs tests/install docs examples)
