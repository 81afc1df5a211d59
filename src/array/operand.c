#include "array/operand.h"

#include <string.h>

static array_operand named(operand_kind kind, const char *name) {
    return (array_operand){.kind = kind, .name = name, .name_length = name ? (int)strlen(name) : 0};
}

array_operand operand_array(const char *name, const array_span *span) {
    array_operand operand = named(OPERAND_ARRAY, name);
    operand.span = *span;
    return operand;
}

array_operand operand_view(const char *name, const array_span *span, bool is_written) {
    array_operand operand = operand_array(name, span);
    operand.kind = OPERAND_VIEW;
    operand.is_written = is_written;
    return operand;
}

array_operand operand_widened(const char *name, const array_span *span, array_type type) {
    array_operand operand = operand_array(name, span);
    operand.seen_as = type;
    return operand;
}

array_operand operand_scalar(const char *name, array_scalar scalar) {
    array_operand operand = named(scalar.buffer ? OPERAND_LOADED : OPERAND_SCALAR, name);
    operand.span = span_dense(scalar.buffer, scalar.type, SCALAR_SHAPE);
    operand.scalar = scalar;
    return operand;
}

array_operand operand_long(const char *name, int64_t value) {
    return operand_scalar(name, scalar_from_bits(TYPE(I64), (uint64_t)value));
}

array_operand operand_float(const char *name, double value) {
    return operand_scalar(name, scalar_from_bits(TYPE(F32), number_encode(value, NUMBER_FLOAT)));
}

array_operand operand_index(const char *name, const array_shape *shape, axis_set axes,
                            int64_t step) {
    array_operand operand = named(OPERAND_INDEX, name);
    operand.span = (array_span){.type = TYPE(I64), .shape = *shape};
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (has_axis(axes, axis)) {
            operand.span.stride[axis] = step;
            step = (int64_t)((uint64_t)step * (uint64_t)shape->size[axis]);
        }
    }
    return operand;
}

array_operand operand_position(const char *name, const array_shape *shape, axis_set axes) {
    array_operand operand = operand_index(name, shape, axes, 1);
    operand.is_specialised = true;
    return operand;
}

bool operands_have_union(operand_list operands) {
    bool found = false;
    for (int64_t n = 0; n < operands.count; n++)
        found |= type_is_union(operands.at[n].span.type);
    return found;
}
