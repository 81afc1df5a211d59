/* The arithmetic of ops.def as a list, and the operands most likely to tell two versions apart. */
#ifndef FOIL_TESTS_IR_EDGES_H
#define FOIL_TESTS_IR_EDGES_H

#include "emulator/compiler/ir/build.h"

/* Every operation at every pair of widths. */
extern const op_instance instances[];
extern const size_t instance_count;

int operand_count(op_instance what);
int operand_bits(op_instance what, int index);
bool reads_floats(op_instance what);

enum { EDGE_COUNT = 32 };
uint64_t edge_value(int bits, bool is_float, unsigned index);

/* False for the operands that ops.def leaves to the importer's guards. */
bool is_specified(op_instance what, const uint64_t *operands);

/* A builder at the start of an empty function, which lasts until the case ends. */
ir_builder new_builder(bool keep_denormals);

#endif
