TESTS += tests/cli/usage.sh tests/cli/run.sh tests/cli/files.sh tests/cli/check.sh tests/cli/link.sh
TESTS += tests/cli/probe.sh
EXTRA_DIST += $(call source_tree,tests/cli)
