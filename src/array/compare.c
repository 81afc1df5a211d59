/* Equality of arrays. Structs and unions are taken apart on the host, into strided views of the
 * numbers in them, so their declarations are not needed. */
#include "array/run.h"

typedef struct {
    array_span a, b;
    bool identical;
    array_span selectors; /* of `a`, if it is a union */
    int member;           /* the one being compared, or -1 */
    bool differs;
} comparison;

static foil_status holds_anywhere(array_call *call, const char *term, const array_shape *shape,
                                  operand_list inputs, bool *found) {
    const array_scalar none = scalar_from_bits(TYPE(U32), 0);
    const fold_job job = {.recipe = {.kernel = "foil_compare",
                                     .library = "compare.metal",
                                     .term = term,
                                     .result = TYPE(BOOL),
                                     .total = TYPE(U32)},
                          .inputs = inputs,
                          .shape = *shape,
                          .axes = all_axes(shape->rank),
                          .op = FOIL_FOLD_OR,
                          .any_order = true,
                          .init = &none};
    uint32_t total;
    TRY(run_fold_to_host(call, &job, &total));
    *found = total != 0;
    return FOIL_OK;
}

/* Integers of one type are equal when their bits are, so both signs share a kernel. */
static array_operand number_operand(const char *name, const array_span *span, array_type other) {
    array_operand operand = operand_array(name, span);
    if (span->type == other && !type_is_inexact(other)) {
        operand.span.type = type_unsigned(other->size);
    } else {
        operand.seen_as =
            type_accumulator(span->type, type_is_inexact(span->type) ? other : span->type);
    }
    return operand;
}

static foil_status compare_numbers(array_call *call, comparison *task, const array_span *a,
                                   const array_span *b) {
    if (type_is_inexact(a->type) && !type_is_inexact(b->type))
        return compare_numbers(call, task, b, a);
    array_operand operands[5] = {number_operand("a", a, b->type), number_operand("b", b, a->type),
                                 operand_long("identical", task->identical)};
    if (task->member < 0) {
        const bool is_mixed = type_is_inexact(a->type) != type_is_inexact(b->type);
        return holds_anywhere(call,
                              is_mixed ? "!foil::arrays::same_value(a, b, identical != 0)"
                                       : "!foil::arrays::same(a, b, identical != 0)",
                              &a->shape, (operand_list){operands, 3}, &task->differs);
    }
    operands[3] = operand_array("selector", &task->selectors);
    operands[4] = operand_long("member", task->member);
    span_insert_axis(&operands[3].span, task->selectors.shape.rank, 1, 0);
    return holds_anywhere(call, "selector == member && !foil::arrays::same(a, b, identical != 0)",
                          &a->shape, (operand_list){operands, 5}, &task->differs);
}

/* Compares `count` values of `type` that start `offset` bytes into each element. */
static foil_status compare_part(array_call *call, comparison *task, array_type type, int64_t offset,
                                int64_t count) {
    if (task->differs || type->size == 0)
        return FOIL_OK;
    if (type->field_count == 0) {
        array_type leaf = type_is_number(type) ? type_part(type) : TYPE(U8);
        const int64_t leaves = count * type->size / leaf->size;
        const array_span a = span_field(&task->a, leaf, offset, leaves);
        const array_span b = span_field(&task->b, leaf, offset, leaves);
        return compare_numbers(call, task, &a, &b);
    }
    for (int64_t i = 0; i < count * type->field_count; i++) {
        const foil_field *field = &type->fields[i % type->field_count];
        array_type part = foil_type_get_info(field->type);
        const int64_t start = offset + (i / type->field_count * type->size) + field->offset;
        TRY(compare_part(call, task, part, start, field->size / part->size));
    }
    return FOIL_OK;
}

static foil_status compare_unions(array_call *call, comparison *task) {
    const array_span others = span_selectors(&task->b);
    task->selectors = span_selectors(&task->a);
    TRY(compare_numbers(call, task, &task->selectors, &others));
    for (task->member = 0; task->member < task->a.type->member_count; task->member++)
        TRY(compare_part(call, task, type_member(task->a.type, task->member), 0, 1));
    return FOIL_OK;
}

static foil_status compare(array_call *call, const foil_array *a, const foil_array *b,
                           bool identical, bool *same) {
    comparison task = {.identical = identical, .member = -1};
    TRY(call_input(call, "a", a, &task.a));
    TRY(call_input(call, "b", b, &task.b));
    if (!shape_equal(&task.a.shape, &task.b.shape))
        return FOIL_OK;
    if (type_is_number(task.a.type) && type_is_number(task.b.type)) {
        TRY(compare_numbers(call, &task, &task.a, &task.b));
    } else {
        array_type type = type_converts(task.a.type, task.b.type) ? task.b.type : task.a.type;
        TRY(call_converts(call, "b", task.b.type, type));
        TRY(task.a.type == type ? FOIL_OK : make_copy(call, &task.a, type));
        TRY(task.b.type == type ? FOIL_OK : make_copy(call, &task.b, type));
        TRY(type_is_union(type) ? compare_unions(call, &task)
                                : compare_part(call, &task, type, 0, 1));
    }
    *same = !task.differs;
    return FOIL_OK;
}

foil_status foil_equal(const foil_array *a, const foil_array *b, bool *equal) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, equal);
    return compare(call, a, b, false, equal);
}

foil_status foil_identical(const foil_array *a, const foil_array *b, bool *identical) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, identical);
    return compare(call, a, b, true, identical);
}

foil_status foil_approx_equal(const foil_array *a, const foil_array *b, double rtol, double atol,
                              bool *close) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, close);
    array_operand operands[] = {operand_array("a", &(array_span){0}),
                                operand_array("b", &(array_span){0}), operand_float("rtol", rtol),
                                operand_float("atol", atol)};
    array_span *first = &operands[0].span, *second = &operands[1].span;
    TRY(call_input(call, "a", a, first));
    TRY(call_input(call, "b", b, second));
    DEMAND(call, type_is_number(first->type) && type_is_number(second->type),
           "`a` and `b` must be numbers");
    DEMAND(call, rtol >= 0 && atol >= 0, "`rtol` and `atol` must be 0 or more");
    if (!shape_equal(&first->shape, &second->shape))
        return FOIL_OK;
    operands[0].seen_as = type_accumulator(first->type, second->type);
    operands[1].seen_as = type_accumulator(second->type, first->type);
    const bool are_integers = type_is_integer(operands[0].seen_as);
    bool far;
    TRY(holds_anywhere(call,
                       are_integers ? "!foil::arrays::close_integers(a, b, rtol, atol)"
                                    : "!foil::arrays::close(a, b, rtol, atol)",
                       &first->shape, (operand_list){operands, FOIL_COUNT(operands)}, &far));
    *close = !far;
    return FOIL_OK;
}
