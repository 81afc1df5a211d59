/* `c ? a : b` on vectors and structs chooses an address, which would keep both variables in memory.
 * This pass turns a load from a choice of known addresses into a choice of loads, so that scalar
 * replacement can go on. A phi of such addresses first becomes selects on the edge that was taken.
 *
 * Both loads then always run, so it takes only those that cannot go wrong. It assumes that it runs
 * before sites are added.
 *
 *     %p:64 = select %c, $a, $b            %la = load $a, 0
 *     %l = load %p, 0                =>    %a:32 = element.0 %la
 *     %x:32 = element.0 %l                 %lb = load $b, 0
 *                                          %b:32 = element.0 %lb
 *                                          %x:32 = select %c, %a, %b
 */
#include "emulator/compiler/passes/passes.h"

enum { MAX_DEPTH = 4 };

static bool is_thread_address(ir_value *pointer) {
    int64_t offset;
    const ir_object *object = ir_static_address(pointer, &offset);
    return object && (object->kind == IR_THREAD || object->kind == IR_CONSTANT);
}

static bool is_choice(ir_value *pointer, int depth) {
    return depth < MAX_DEPTH && pointer->op == IR_SELECT &&
           (is_thread_address(ir_arg(pointer, 1)) || is_choice(ir_arg(pointer, 1), depth + 1)) &&
           (is_thread_address(ir_arg(pointer, 2)) || is_choice(ir_arg(pointer, 2), depth + 1));
}

/* Addresses are constants, so the edge taken is all that the phi has to carry. */
static bool phi_to_select(ir_function *fn, ir_value *phi) {
    for (int i = 0; i < phi->arg_count; i++)
        if (!is_thread_address(ir_arg(phi, i)))
            return false;
    ir_value *edge = ir_add_phi(fn, phi->block, ir_constant(fn, 8 * sizeof(int), 0)),
             *chosen = NULL;
    ir_builder b = ir_after(fn, phi);
    for (int i = 0; i < phi->arg_count; i++) {
        int64_t offset;
        ir_object *object = ir_static_address(ir_arg(phi, i), &offset);
        ir_value *address = ir_with_constant(&b, IR_OFFSET, ir_pointer_to(fn, object), offset);
        edge->args[i] = ir_constant(fn, edge->bits, (uint64_t)i);
        chosen = i ? ir_select(&b, ir_with_constant(&b, IR_EQ, edge, i), address, chosen) : address;
    }
    ir_replace(phi, chosen);
    return true;
}

static bool is_always_safe(const ir_function *fn, const ir_value *load, ir_value *pointer,
                           int64_t distance) {
    if (pointer->op == IR_SELECT)
        return is_always_safe(fn, load, ir_arg(pointer, 1), distance) &&
               is_always_safe(fn, load, ir_arg(pointer, 2), distance);
    int64_t offset;
    const ir_object *object = ir_static_address(pointer, &offset);
    offset += distance;
    return offset >= 0 && offset <= object->size - load->access->width * load->access->count &&
           offset % load->access->alignment == 0 && pass_is_in_scope(fn, object, load->location) &&
           (object->kind == IR_THREAD || ir_has_known_bytes(object));
}

static void load_choice(ir_builder *b, const ir_value *load, ir_value *pointer, int64_t distance,
                        ir_value **elements) {
    int count = load->access->count;
    if (pointer->op == IR_SELECT) {
        ir_value *others[EMU_MAX_ELEMENTS];
        load_choice(b, load, ir_arg(pointer, 1), distance, elements);
        load_choice(b, load, ir_arg(pointer, 2), distance, others);
        for (int i = 0; i < count; i++)
            elements[i] = ir_select(b, ir_arg(pointer, 0), elements[i], others[i]);
        return;
    }
    ir_value *address = ir_with_constant(b, IR_OFFSET, pointer, (uint64_t)distance);
    ir_value *one = ir_emit(b, IR_LOAD, 0, 0, IR_ARGS(address, ir_arg(load, IR_OWNER)));
    one->access = ir_copy_access(b->fn, load->access);
    for (int i = 0; i < count; i++)
        elements[i] = ir_emit(b, IR_ELEMENT, 8 * load->access->width, (uint64_t)i, IR_ARGS(one));
}

/* The load's elements, or NULL if it stays. */
static ir_value **split_load(ir_function *fn, ir_value *load) {
    ir_value *pointer = ir_arg(load, IR_POINTER);
    int64_t distance = 0;
    if (pointer->op == IR_OFFSET && ir_arg(pointer, 1)->op == IR_CONST) {
        distance = (int64_t)ir_arg(pointer, 1)->imm;
        pointer = ir_arg(pointer, 0);
    }
    if (pointer->op == IR_PHI && phi_to_select(fn, pointer))
        pointer = ir_current(pointer);
    if (!is_choice(pointer, 0) || !is_always_safe(fn, load, pointer, distance))
        return NULL;
    ir_builder b = ir_before(fn, load);
    ir_value **elements = ARENA_NEW(&fn->scratch, ir_value *, (size_t)load->access->count);
    load_choice(&b, load, pointer, distance, elements);
    ir_remove(load);
    return elements;
}

bool pass_split_choices(ir_function *fn) {
    IR_MAP(ir_value **) loaded = IR_NEW_MAP(fn);
    bool changed = false;
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_LOAD)
                changed |= (IR_AT(loaded, value) = split_load(fn, value)) != NULL;
            else if (value->op == IR_ELEMENT && IR_AT(loaded, ir_arg(value, 0)))
                ir_replace(value, IR_AT(loaded, ir_arg(value, 0))[value->imm]);
        }
    }
    return changed;
}
