SDK_TESTS = tests/sdk/builds.sh tests/sdk/compilers.sh tests/sdk/metal.sh
TESTS += $(SDK_TESTS)
EXTRA_DIST += $(SDK_TESTS) tests/sdk/common.sh
