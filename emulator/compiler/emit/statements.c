/* One value as a statement. */
#include "emulator/compiler/emit/writer.h"

void emit_declaration(writer *out, const char *name, int bits, bool varying) {
    EMIT_TO(out, &out->declarations, "%s %s;", emit_type(out, 'u', bits, varying), name);
}

const char *emit_frame_slot(writer *out, int64_t offset, const ir_value *value) {
    const char *type = emit_type(out, 'u', value->bits, value->varying);
    if (out->fn->is_vectorised)
        return EMIT_TEXT(out, "AT(%s, frame + %" PRId64 ")", type, offset);
    return EMIT_TEXT(out, "((%s *)(frame + %" PRId64 "))[lane]", type, offset);
}

static const char *argument(writer *out, const ir_value *value, int index) {
    return emit_name(out, ir_arg(value, index));
}

static const char *find(writer *out, const ir_value *value) {
    if (!value->varying)
        return EMIT_TEXT(out, "CALL(find, %s, 0, 0, 0)", argument(out, value, 0));
    EMIT(out, "AT(vu64, w->pointers) = %s;", emit_operand(out, ir_arg(value, 0), true));
    EMIT(out, "CALL(find_lanes, m, 0, 0, 0);");
    return "AT(vu32, w->lane_objects)";
}

static const char *exit_copy(writer *out, const ir_value *value) {
    const char *old = value->spill_slot ? emit_frame_slot(out, value->spill_slot - 1, value)
                                        : emit_name(out, value);
    const char *blend = emit_choice(out, "lanes_of(m)", value->bits,
                                    emit_operand(out, ir_arg(value, 0), true), old);
    if (!value->spill_slot)
        EMIT_TO(out, &out->invariants, "%s = 0;", old);
    return value->spill_slot ? EMIT_TEXT(out, "%s = %s", old, blend) : blend;
}

static const char *left_by_host(writer *out, const ir_value *value) {
    bool is_shadow = value->op == IR_SHADOW;
    if (ir_has(ir_arg(value, 0), IR_YIELDS))
        return is_shadow ? "lanes->shadows[0][lane]" : "lanes->origins[0][lane]";
    if (is_shadow)
        return EMIT_TEXT(out, "AT(u%d, (u64)w->data_shadow + %d)", value->bits,
                         (int)value->imm * value->bits / 8);
    return EMIT_TEXT(out, "w->data_origins[%d]", (int)value->imm);
}

static const char *result_of(writer *out, const ir_value *value) {
    switch (value->op) {
    case IR_PHI:
        return value->spill_slot ? emit_frame_slot(out, value->spill_slot - 1, value)
                                 : EMIT_TEXT(out, "in%d", value->id);
    case IR_ELEMENT: return emit_element(out, ir_arg(value, 0), (int)value->imm);
    case IR_FIND: return find(out, value);
    case IR_ATOMIC:
        emit_atomic(out, value);
        return value->varying ? "AT(vu64, w->data)" : "w->data[0]";
    case IR_SHADOW:
    case IR_ORIGIN: return left_by_host(out, value);
    case IR_RELOAD: return emit_frame_slot(out, (int64_t)value->imm, value);
    case IR_ACTIVE: return "lanes_of(m)";
    case IR_RUNNING: return "m";
    case IR_EXIT_COPY: return exit_copy(out, value);
    default:
        return ir_has(value, IR_YIELDS) ? "lanes->values[0][lane]" : emit_expression(out, value);
    }
}

static void declare(writer *out, const ir_value *value) {
    const ir_object *object = value->object;
    if (out->fn->is_vectorised)
        EMIT(out, "poison_rows(frame + %" PRId64 ", %" PRId64 ", m);", object->frame_offset,
             object->size);
    else
        EMIT(out, "CALL(declare, %d, %d, 0, 0);", value->site, object->number);
}

static void effect(writer *out, const ir_value *value) {
    switch (value->op) {
    case IR_LOAD:
    case IR_STORE: emit_access(out, value); break;
    case IR_DECLARE: declare(out, value); break;
    case IR_LOG:
        EMIT(out, "CALL(log, %d, %s, %s, %s);", value->site, argument(out, value, 0),
             argument(out, value, 1), argument(out, value, 2));
        break;
    case IR_REPORT:
        EMIT(out, "if (UNLIKELY(%s)) CALL(report, %s, %s, %s, %s);", argument(out, value, 0),
             argument(out, value, 1), argument(out, value, 2), argument(out, value, 3),
             argument(out, value, 4));
        break;
    case IR_FUEL:
        if (!value->block->ends_region)
            EMIT(out, "SPEND(%" PRIu64 ", %d)", value->imm, value->site);
        break;
    case IR_SPILL:
        EMIT(out, "%s = %s;", emit_frame_slot(out, (int64_t)value->imm, ir_arg(value, 0)),
             argument(out, value, 0));
        break;
    default: break;
    }
}

void emit_statement(writer *out, const ir_value *value) {
    if (value->bits == 0) {
        effect(out, value);
        return;
    }
    const char *name = emit_name(out, value), *result = result_of(out, value);
    emit_declaration(out, name, value->bits, value->varying);
    if (value->op == IR_PHI && !value->spill_slot) {
        emit_declaration(out, result, value->bits, value->varying);
        if (value->block->is_awaited)
            EMIT_TO(out, &out->invariants, "%s = 0;", result);
    }
    EMIT_TO(out, value->is_invariant || value->lanes ? &out->invariants : &out->body, "%s = %s;",
            name, result);
}
