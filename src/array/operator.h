/* The built-in operators of reductions and scatters. */
#ifndef FOIL_ARRAY_OPERATOR_H
#define FOIL_ARRAY_OPERATOR_H

#include "array/operand.h"

#include <foil/reduce.h>

/* Checks a built-in operator, and that it can take such terms to such a total. */
foil_status check_operator(array_call *call, foil_op op);
foil_status check_operands(array_call *call, foil_op op, const char *what, array_type terms,
                           array_type out);

/* What it gives for such terms, as NumPy has it. NULL if it does not take them. */
array_type operator_result(foil_op op, array_type terms);

/* The FOIL_FOLD operator that it is done with, and the value that leaves any total as it is. */
int operator_fold(foil_op op);
array_scalar operator_neutral(foil_op op, array_type type);

static inline bool operator_tests_truth(foil_op op) {
    return op >= FOIL_OP_ANY;
}

const char *operator_name(foil_op op);

#endif
