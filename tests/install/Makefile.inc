TESTS += tests/install/installed.sh tests/docs/examples.sh
EXTRA_DIST += tests/README.md tests/docs tests/install docs examples
