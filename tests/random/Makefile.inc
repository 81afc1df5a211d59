TESTS += tests/random/divergence.sh
EXTRA_DIST += tests/random/divergence.sh tests/random/divergence.py tests/random/generator.py \
	tests/random/programs.py
