/* Memory accesses: an inline path where one check can cover them, and the host for the rest. */
#include "emulator/compiler/emit/writer.h"

const char *emit_element(writer *out, const ir_value *load, int index) {
    return EMIT_TEXT(out, "v%d_%d", load->id, index);
}

static const char *stored(writer *out, const ir_value *store, int index, bool varying) {
    const ir_value *element = ir_arg(store, IR_FIRST_ELEMENT + index);
    /* Of lanes that write one place, the highest wins. */
    if (element->varying && !varying)
        return EMIT_TEXT(out, "%s[31 - __builtin_clz(m)]", emit_name(out, element));
    return emit_operand(out, element, varying);
}

/* Moves the elements to or from consecutive values of `type` at `address`. */
static void transfer(writer *out, const ir_value *access, const char *address, bool varying) {
    int width = access->access->width;
    const char *type = emit_type(out, 'u', 8 * width, varying);
    for (int i = 0; i < access->access->count; i++) {
        const char *memory =
            EMIT_TEXT(out, "AT(%s%s, (u64)%s + %d)", access->access->is_volatile ? "volatile " : "",
                      type, address, i * width * (varying ? EMU_LANES : 1));
        if (access->op == IR_LOAD)
            EMIT(out, "%s = %s;", emit_element(out, access, i), memory);
        else
            EMIT(out, "%s = %s;", memory, stored(out, access, i, varying));
    }
}

static void pass_shadows(writer *out, const ir_value *access, int first, int bits) {
    int count = access->access->count;
    for (int i = 0; i < count && out->fn->has_shadows; i++) {
        EMIT(out, "AT(u%d, (u64)w->data_shadow + %d) = %s;", bits, i * bits / 8,
             emit_name(out, ir_arg(access, first + i)));
        EMIT(out, "w->data_origins[%d] = %s;", i,
             emit_name(out, ir_arg(access, first + count + i)));
    }
}

static void call_for_one(writer *out, const ir_value *access, const char *call) {
    EMIT(out, "CALL(%s, %d, %s, %s, %s);", call, access->site,
         emit_name(out, ir_arg(access, IR_OWNER)), emit_name(out, ir_arg(access, IR_POINTER)),
         out->fn->is_vectorised ? "m" : "0");
}

static void call_for_lanes(writer *out, const ir_value *access, const char *call) {
    const ir_coalescing *coalescing = access->access->coalescing;
    const ir_value *owner = ir_arg(access, IR_OWNER);
    if (coalescing && coalescing->has_address_expression) {
        int first = ir_own_count(access) + IR_FIRST_STRIDE + coalescing->stride_count;
        for (int i = first; i < access->arg_count; i++)
            EMIT(out, "w->arguments[%d] = %s;", i - first, emit_name(out, ir_arg(access, i)));
    } else {
        const ir_value *pointer = ir_arg(access, IR_POINTER);
        EMIT(out, pointer->varying ? "AT(vu64, w->pointers) = %s;" : "share_pointer(w, %s);",
             emit_name(out, pointer));
    }
    if (owner->varying)
        EMIT(out, "AT(vu32, w->lane_objects) = %s;", emit_name(out, owner));
    EMIT(out, "CALL(%s_lanes, %d, %s, m, 0);", call, access->site,
         owner->varying ? "EMU_OBJECT_PER_LANE" : emit_name(out, owner));
}

static void through_host(writer *out, const ir_value *access, bool by_lanes) {
    bool is_store = access->op == IR_STORE;
    if (is_store) {
        transfer(out, access, "w->data", by_lanes);
        pass_shadows(out, access, ir_own_count(access), 8 * access->access->width);
    }
    (by_lanes ? call_for_lanes : call_for_one)(out, access, is_store ? "store" : "load");
    if (!is_store)
        transfer(out, access, "w->data", by_lanes);
}

/* The shared function and the host both use `data`, so their paths join without any vectors. */
static void through_coalesced_call(writer *out, const ir_value *access) {
    bool is_store = access->op == IR_STORE;
    if (is_store)
        transfer(out, access, "w->data", true);
    EMIT(out, "if (UNLIKELY(!(%s))) {", emit_coalesced_call(out, access));
    call_for_lanes(out, access, is_store ? "store" : "load");
    EMIT(out, "}");
    if (!is_store)
        transfer(out, access, "w->data", true);
}

/* What a race-free read also needs before it can do without the host. */
static const char *race_free_condition(writer *out, const ir_access *shape, const char *address) {
    const char *text = " && !w->has_strays";
    for (int i = 0; i < shape->count && out->fn->has_shadows; i++)
        text = EMIT_TEXT(out, "%s && !AT(u%d, %s + w->shadow_distance + %d)", text,
                         8 * shape->width, address, i * shape->width);
    return text;
}

static void through_address(writer *out, const ir_value *access) {
    const ir_access *shape = access->access;
    const char *object = emit_object(out, ir_arg(access, IR_OWNER));
    const char *pointer = emit_name(out, ir_arg(access, IR_POINTER));
    const char *address = EMIT_TEXT(out, "(%s.host - %s.first + %s)", object, object, pointer);
    const char *limit = access->op == IR_STORE ? "write" : shape->is_race_free ? "whole" : "read";
    EMIT(out, "if (LIKELY(fits(%s - %s.first, %d, %s.%s_length) && %s %% %d == 0%s)) {", pointer,
         object, shape->width * shape->count, object, limit, pointer, shape->alignment,
         shape->is_race_free ? race_free_condition(out, shape, address) : "");
    transfer(out, access, address, false);
    for (int i = 0; i < shape->count && out->fn->has_shadows; i++)
        EMIT(out, "AT(u%d, (u64)w->data_shadow + %d) = 0;", 8 * shape->width, i * shape->width);
    EMIT(out, "} else {");
}

static bool is_plain_read(const ir_value *access) {
    if (access->op != IR_LOAD)
        return false;
    const ir_value *owner = ir_arg(access, IR_OWNER);
    return owner->op == IR_OBJECT_NUMBER &&
           (access->access->is_race_free ||
            ((owner->object->kind == IR_BUFFER || owner->object->kind == IR_CONSTANT) &&
             !owner->object->may_be_written));
}

void emit_plan_reads(writer *out) {
    enum { FEW_READS = 16 };
    int count = 0;
    IR_EACH_BLOCK (block, out->fn)
        IR_EACH_VALUE (value, block)
            count += is_plain_read(value);
    out->has_few_reads = count <= FEW_READS;
}

/* With shadows, an inline path is worth its compile time only for these. */
static bool deserves_inline_path(const writer *out, const ir_value *access) {
    return is_plain_read(access) && (access->block->loop || out->has_few_reads);
}

static void move_in_rows(writer *out, const ir_value *access, const char *variable, int index) {
    int bits = 8 * access->access->width;
    const char *byte = EMIT_TEXT(out, "(offset + %d)", index * bits / 8);
    bool is_load = access->op == IR_LOAD;
    const char *element = is_load ? emit_element(out, access, index)
                                  : stored(out, access, index, out->fn->is_vectorised);
    if (out->fn->is_vectorised) {
        if (is_load)
            EMIT(out, "%s = load_row%d(%s, %s);", element, bits, variable, byte);
        else
            EMIT(out, "store_row%d(%s, %s, %s, m);", bits, variable, byte, element);
        return;
    }
    const char *low = EMIT_TEXT(out, "AT(u%d, ROW(%s, %s) + lane * 4 + %s %% 4)",
                                bits < 32 ? bits : 32, variable, byte, byte);
    const char *high = EMIT_TEXT(out, "AT(u32, ROW(%s, %s + 4) + lane * 4)", variable, byte);
    if (is_load)
        EMIT(out, "%s = %s%s%s%s;", element, low, bits == 64 ? " | (u64)" : "",
             bits == 64 ? high : "", bits == 64 ? " << 32" : "");
    else
        EMIT(out, "%s = %s;", low, element);
    if (!is_load && bits == 64)
        EMIT(out, "%s = %s >> 32;", high, element);
}

/* True if the access cannot fail, and needs no other path. */
static bool through_rows(writer *out, const ir_value *access, const ir_object *object) {
    const ir_access *shape = access->access;
    int within_row = shape->width < 4 ? shape->width : 4;
    EMIT(out, "offset = %s - 0x%" PRIx64 "ul;", emit_name(out, ir_arg(access, IR_POINTER)),
         emit_pointer_to(object));
    int64_t offset;
    bool is_safe = ir_safe_access(access, &offset) && offset % within_row == 0;
    if (!is_safe)
        EMIT(out, "if (LIKELY(fits(offset, %d, %" PRId64 ") && offset %% %d == 0)) {",
             shape->width * shape->count, object->size,
             shape->alignment > within_row ? shape->alignment : within_row);
    for (int i = 0; i < shape->count; i++)
        move_in_rows(out, access, EMIT_TEXT(out, "frame + %" PRId64, object->frame_offset), i);
    if (!is_safe)
        EMIT(out, "} else {");
    return is_safe;
}

void emit_access(writer *out, const ir_value *access) {
    const ir_value *owner = ir_arg(access, IR_OWNER);
    bool has_one_address =
        !ir_arg(access, IR_POINTER)->varying && !owner->varying && !access->access->coalescing;
    bool by_lanes = out->fn->is_vectorised && (!has_one_address || ir_may_reach_thread(access));
    for (int i = 0; access->op == IR_LOAD && i < access->access->count; i++)
        emit_declaration(out, emit_element(out, access, i), 8 * access->access->width, by_lanes);

    if (access->access->coalescing && !emit_inlines_coalesced(out, access)) {
        through_coalesced_call(out, access);
        return;
    }
    bool is_inline =
        has_one_address && (!out->fn->has_shadows || deserves_inline_path(out, access));
    if (access->access->coalescing) {
        emit_coalesced(out, access);
    } else if (is_inline && owner->op == IR_OBJECT_NUMBER && owner->object->kind == IR_THREAD) {
        if (through_rows(out, access, owner->object))
            return;
    } else if (is_inline && !by_lanes) {
        through_address(out, access);
    } else {
        EMIT(out, "{");
    }
    through_host(out, access, by_lanes);
    EMIT(out, "}");
}

void emit_atomic(writer *out, const ir_value *atomic) {
    enum { OPERAND = IR_FIRST_ELEMENT, EXPECTED, SHADOW };
    bool by_lanes = out->fn->is_vectorised;
    for (int i = 0; i < 2; i++)
        EMIT(out, "AT(%s, &w->data[%d]) = %s;", emit_type(out, 'u', 64, by_lanes),
             by_lanes ? i * EMU_LANES : i,
             emit_operand(out, ir_arg(atomic, i ? EXPECTED : OPERAND), by_lanes));
    pass_shadows(out, atomic, SHADOW, 64);
    (by_lanes ? call_for_lanes : call_for_one)(out, atomic, "atomic");
}
