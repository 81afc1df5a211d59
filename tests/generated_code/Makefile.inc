TESTS += tests/generated_code/random_kernels.sh tests/generated_code/other_cpus.sh
TESTS += tests/generated_code/fast_math.sh
check_PROGRAMS += tests/generated_code/launcher
tests_generated_code_launcher_SOURCES = tests/generated_code/launcher.c
tests_generated_code_launcher_LDFLAGS = -no-install
tests_generated_code_launcher_LDADD = libfoil.la libsupport.la
EXTRA_DIST += $(wildcard $(addprefix $(srcdir)/tests/generated_code/*.,h metal py sh))
