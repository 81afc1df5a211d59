# Every .ir file in this folder is a test. See tests/README.md.
IR_TESTS := $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/tests/ir/*.ir))
$(eval TESTS += $$(IR_TESTS))
IR_LOG_COMPILER = $(SHELL) $(srcdir)/tests/ir/run.sh
TESTS += tests/ir/flags.sh
EXTRA_DIST += $(call source_tree,tests/ir)

check_PROGRAMS += tests/ir/test_operations
TESTS += tests/ir/test_operations
tests_ir_test_operations_SOURCES = tests/ir/same_bits.c tests/ir/peepholes.c tests/ir/edges.c \
	tests/ir/edges.h emulator/compiler/ir/build.c emulator/compiler/ir/evaluate.c \
	emulator/compiler/ir/flow.c emulator/compiler/ir/ir.c emulator/compiler/ir/known_bits.c \
	emulator/compiler/ir/map.c emulator/compiler/ir/peephole.c
tests_ir_test_operations_LDADD = libfoil.la libtables.la $(UNIT_LDADD)
