/* Barrier loop fission. When the whole threadgroup decides every branch around its barriers, those
 * branches can run once for the group, with a plain loop over its SIMD-groups for each region of
 * code between them. Nothing then has to be resumed.
 *
 * Regions are cut at barriers. An edge that crosses a cut also ends a region and starts one, which
 * is repeated until none is left. It works if each branch that ends a region is on a value that all
 * SIMD-groups share: the greatest set of pure values and region phis that is closed over operands.
 *
 *     for (s = 128; s; s /= 2) {          for (s = 128; s; s /= 2)
 *         A; barrier;                         for (each SIMD-group) A;
 *     }
 *
 * This only sets marks, for spill.c and emit/fissioned.c. It assumes a fresh divergence analysis,
 * and leaves a kernel that polls to the coroutines. */
#include "emulator/compiler/vectorise/vectorise.h"

static bool holds(const ir_block *block, ir_op op) {
    IR_EACH_VALUE (value, block)
        if (value->op == op)
            return true;
    return false;
}

/* `cuts` counts, for each index, the earlier blocks where a region starts or ends. */
static bool spans_cut(const ir_block *from, const ir_block *to, const int *cuts) {
    return to->index > from->index ? cuts[to->index] != cuts[from->index + 1]
                                   : cuts[from->index + 1] != cuts[to->index];
}

static bool spread_cuts(ir_function *fn, ir_bool_map *has_barriers, int *cuts) {
    bool changed = false;
    IR_EACH_BLOCK (block, fn)
        cuts[block->index + 1] = cuts[block->index] + (IR_AT(*has_barriers, block) ||
                                                       block->starts_region || block->ends_region);
    IR_EACH_BLOCK (block, fn) {
        for (int i = 0; i < 2 && block->successors[i]; i++) {
            ir_block *to = block->successors[i];
            if (!block->ends_region && !to->starts_region && !spans_cut(block, to, cuts))
                continue;
            bool starts = to->starts_region || !ir_only_ends_kernel(to);
            changed |= !block->ends_region || starts != to->starts_region;
            block->ends_region = true;
            to->starts_region = starts;
        }
    }
    return changed;
}

static bool is_per_group(const ir_value *value) {
    return value->block ? value->is_per_group : vectorise_is_group_leaf(value);
}

static void find_group_values(ir_function *fn) {
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            value->is_per_group =
                !value->varying &&
                (ir_has(value, IR_PURE) || (value->op == IR_PHI && block->starts_region));
    int sweeps = 0;
    for (bool changed = true; changed; vectorise_count_sweep(fn, &sweeps)) {
        changed = false;
        IR_EACH_BLOCK (block, fn) {
            IR_EACH_VALUE (value, block) {
                for (int i = 0; i < value->arg_count && value->is_per_group; i++) {
                    value->is_per_group = is_per_group(ir_arg(value, i));
                    changed |= !value->is_per_group;
                }
            }
        }
    }
}

static bool try_fission(ir_function *fn) {
    ir_bool_map has_barriers = IR_NEW_MAP(fn);
    bool has_barrier = false;
    IR_EACH_BLOCK (block, fn) {
        if (holds(block, IR_POLL))
            return false;
        has_barrier |= IR_AT(has_barriers, block) = holds(block, IR_BARRIER);
    }
    int *cuts = ARENA_NEW(&fn->memory, int, (size_t)fn->block_count + 1);
    for (int sweeps = 0; spread_cuts(fn, &has_barriers, cuts);)
        vectorise_count_sweep(fn, &sweeps);
    find_group_values(fn);
    IR_EACH_BLOCK (block, fn)
        if (block->ends_region && block->condition && !is_per_group(ir_current(block->condition)))
            return false;
    return has_barrier;
}

void vectorise_fission_barriers(ir_function *fn) {
    fn->is_fissioned = try_fission(fn);
    if (fn->is_fissioned)
        return;
    IR_EACH_BLOCK (block, fn) {
        block->starts_region = block->ends_region = false;
        IR_EACH_VALUE (value, block)
            value->is_per_group = false;
    }
}
