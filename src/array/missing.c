/* Replacing and dropping the empty members of unions. */
#include "array/gather.h"
#include "array/run.h"

#include <foil/missing.h>

/* The type that holds both what is `present` and the fallback, if that is plain to see. */
static array_type joint_type(array_type present, array_type fallback, bool is_weak) {
    if (!present)
        return fallback;
    if (!type_is_number(present) || !type_is_number(fallback))
        return type_converts(present, fallback) ? fallback : present;
    return is_weak ? type_adapt(present, fallback) : type_promote(present, fallback);
}

foil_status foil_coalesce(foil_array *out, const foil_array *array, foil_value fallback) {
    ARRAY_CALL(call);
    array_span target, source, others;
    array_type present, given;
    TRY(result_take(call, "out", out, &target));
    TRY(call_input(call, "array", array, &source));
    TRY(type_without_empties(source.type, &present));
    if (fallback.kind == FOIL_VALUE_ARRAY) {
        TRY(call_input(call, "fallback", fallback.as.array, &others));
        given = others.type;
    } else {
        TRY(value_type(call, "fallback", fallback, &given));
        given = given == TYPE(F64) ? TYPE(F32) : given == TYPE(C128) ? TYPE(C64) : given;
    }
    const bool is_weak = fallback.kind == FOIL_VALUE_INTEGER || fallback.kind == FOIL_VALUE_REAL;
    array_type joint =
        given->kind == FOIL_KIND_EMPTY ? source.type : joint_type(present, given, is_weak);
    TRY(result_settle(call, &target, joint, &source.shape));
    TRY(call_has_shape(call, "out", &target, &source.shape));
    for (int64_t n = 0; present && n < larger(present->member_count, 1); n++) {
        array_type member = type_is_union(present) ? type_member(present, n) : present;
        TRY(call_converts(call, "array", member, target.type));
    }
    TRY(value_as_span(call, "fallback", fallback, target.type, &source.shape, &others));
    if (!type_is_union(source.type))
        return result_finish(call, run_move(call, &target, &source));
    const walk_recipe recipe = {.kernel = "foil_coalesce",
                                .library = "operators.metal",
                                .term =
                                    "foil::arrays::member_or(x, foil::convert<result>(fallback))"};
    return result_finish(
        call, run_map(call, recipe, &target,
                      OPERANDS(operand_array("x", &source), operand_array("fallback", &others))));
}

foil_status foil_drop_empty(const foil_array *array, foil_array **kept) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, kept);
    array_span source, positions, gathered, target;
    array_type present;
    TRY(call_input(call, "array", array, &source));
    TRY(type_without_empties(source.type, &present));
    DEMAND(call, present, "`array` is %s, which has only empty members", source.type->name);
    TRY(join_leading(call, &source, source.shape.rank));
    if (!type_is_union(source.type)) {
        TRY(result_make(call, kept, present, &source.shape, &target));
        return result_finish(call, run_move(call, &target, &source));
    }
    TRY(run_findall(call, (walk_recipe){.term = "!in0.is_empty()"}, &source.shape,
                    OPERANDS(operand_array(NULL, &source)), &positions));
    TRY(call_temporary(call, source.type, &positions.shape, &gathered));
    TRY(run_gather(call, &gathered, &source, 0, &positions));
    TRY(result_make(call, kept, present, &positions.shape, &target));
    const walk_recipe recipe = {.kernel = "foil_unwrap",
                                .library = "operators.metal",
                                .term = "foil::arrays::member_or(in0, result())"};
    return result_finish(call,
                         run_map(call, recipe, &target, OPERANDS(operand_array(NULL, &gathered))));
}
