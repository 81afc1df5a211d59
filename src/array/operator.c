#include "array/operator.h"
#include "array/kernels/plan.h"

#include <math.h>

static const struct {
    const char *name;
    int fold;
} operators[] = {
    [FOIL_OP_SUM] = {"sum", FOIL_FOLD_SUM}, [FOIL_OP_PRODUCT] = {"product", FOIL_FOLD_PRODUCT},
    [FOIL_OP_MIN] = {"min", FOIL_FOLD_MIN}, [FOIL_OP_MAX] = {"max", FOIL_FOLD_MAX},
    [FOIL_OP_AND] = {"and", FOIL_FOLD_AND}, [FOIL_OP_OR] = {"or", FOIL_FOLD_OR},
    [FOIL_OP_XOR] = {"xor", FOIL_FOLD_XOR}, [FOIL_OP_ANY] = {"any", FOIL_FOLD_OR},
    [FOIL_OP_ALL] = {"all", FOIL_FOLD_AND}, [FOIL_OP_COUNT] = {"count", FOIL_FOLD_SUM},
};

foil_status check_operator(array_call *call, foil_op op) {
    DEMAND(call, (unsigned)op < FOIL_COUNT(operators), "`op` is %d, which is no operator", (int)op);
    return FOIL_OK;
}

int operator_fold(foil_op op) {
    return operators[op].fold;
}

array_type operator_result(foil_op op, array_type terms) {
    if (operator_tests_truth(op))
        return op == FOIL_OP_COUNT ? TYPE(I64) : TYPE(BOOL);
    array_type number = type_as_number(terms);
    if (!number || op > FOIL_OP_PRODUCT || type_is_inexact(number))
        return number;
    return number->kind == FOIL_KIND_UNSIGNED ? TYPE(U64) : TYPE(I64);
}

foil_status check_operands(array_call *call, foil_op op, const char *what, array_type terms,
                           array_type out) {
    const char *name = operators[op].name;
    DEMAND(call, type_is_number(out), "`out` is %s, but %s gives a number", out->name, name);
    array_type term =
        operator_tests_truth(op) && type_is_union(terms) ? TYPE(BOOL) : type_as_number(terms);
    DEMAND(call, term, "`%s` is %s, but %s takes numbers", what, terms->name, name);
    if (operator_tests_truth(op))
        return FOIL_OK;
    TRY(call_converts(call, what, term, out));
    array_type total = type_accumulator(term, out);
    DEMAND(call, op <= FOIL_OP_PRODUCT || total->kind != FOIL_KIND_COMPLEX,
           "`op` is %s, which does not take complex numbers", name);
    DEMAND(call, op <= FOIL_OP_MAX || type_is_integer(total),
           "`op` does not suit %s, as %s takes and gives integers", total->name, name);
    return FOIL_OK;
}

const char *operator_name(foil_op op) {
    return operators[op].name;
}

array_scalar operator_neutral(foil_op op, array_type type) {
    if (type_is_inexact(type)) {
        const double value = op == FOIL_OP_MIN   ? INFINITY
                             : op == FOIL_OP_MAX ? -INFINITY
                                                 : op == FOIL_OP_PRODUCT;
        return scalar_from_bits(type, number_encode(value, NUMBER_FLOAT));
    }
    const uint64_t lowest = (uint64_t)(type->kind == FOIL_KIND_SIGNED) << ((8 * type->size) - 1);
    const uint64_t bits = op == FOIL_OP_MIN   ? ~lowest
                          : op == FOIL_OP_MAX ? lowest
                          : op == FOIL_OP_AND ? UINT64_MAX
                                              : op == FOIL_OP_PRODUCT || op == FOIL_OP_ALL;
    return scalar_from_bits(type, bits);
}
