/* Finds what a threadgroup can compute once, up front, so that loops do not repeat it and barriers
 * do not spill it. A pure value is invariant if all its operands are, starting from the leaves that
 * a whole threadgroup shares. Pure operations are total, so computing one early is safe.
 *
 * A load has an effect, its check, and cannot move. So a field of a `constant` buffer is read by a
 * pure `peek`, which gives 0 out of bounds, and the load stays behind only to report. Of loads that
 * pass or fail together, one that dominates the rest is enough.
 *
 *     %l = load $n; %x = element %l       %l = load $n; %x = peek #n            (invariant)
 *     %m = load $n; %y = element %m       %y = peek #n
 *
 * It assumes that a `constant` buffer does not change during a launch. */
#include "emulator/compiler/vectorise/vectorise.h"

void vectorise_find_invariants(ir_function *fn) {
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            value->is_invariant = ir_has(value, IR_PURE) && !ir_has(value, IR_VARYING);
            for (int i = 0; i < value->arg_count && value->is_invariant; i++) {
                const ir_value *operand = ir_arg(value, i);
                value->is_invariant =
                    operand->block ? operand->is_invariant : vectorise_is_group_leaf(operand);
            }
        }
    }
}

static const ir_object *constant_buffer(const ir_value *load, int64_t *offset) {
    const ir_object *object = ir_static_address(ir_arg(load, IR_POINTER), offset);
    bool is_constant = object && object->kind == IR_BUFFER && object->read_only;
    bool is_plain = *offset >= 0 && *offset < 1 << 24 && *offset % load->access->alignment == 0;
    return is_constant && is_plain && !load->access->is_volatile ? object : NULL;
}

void vectorise_peek_constants(ir_function *fn) {
    table checked = {0};
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            int64_t offset;
            ir_value *load = value->op == IR_ELEMENT ? ir_arg(value, 0) : value;
            const ir_object *object = load->op == IR_LOAD ? constant_buffer(load, &offset) : NULL;
            if (!object)
                continue;
            int width = load->access->width;
            if (value->op == IR_ELEMENT) {
                ir_builder b = ir_before(fn, value);
                ir_replace(value,
                           ir_emit(&b, IR_PEEK, value->bits, (uint64_t)offset + value->imm * width,
                                   IR_ARGS(ir_arg(load, IR_OWNER))));
                continue;
            }
            /* A bound buffer holds at least one element, so all its fields pass or fail together.
             */
            int64_t end = offset + width * load->access->count;
            ir_value **earlier =
                (ir_value **)table_slot(&fn->memory, &checked, (uintptr_t)object,
                                        end <= object->element_size ? 0 : (uint64_t)end);
            if (*earlier && ir_dominates((*earlier)->block, block))
                ir_remove(load);
            else
                *earlier = load;
        }
    }
}
