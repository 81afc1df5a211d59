TESTS += tests/generated_code/divergence.sh tests/generated_code/other_cpus.sh
EXTRA_DIST += tests/generated_code/divergence.sh tests/generated_code/divergence.py \
	tests/generated_code/generator.py tests/generated_code/programs.py \
	tests/generated_code/other_cpus.sh tests/generated_code/vector_operations.metal
