/* Passes that make a kernel into vector code for a whole SIMD-group: whole-function vectorisation,
 * with uniform branches kept as branches. driver/translate.c gives their order.
 *
 * A value is uniform if all the running lanes have the same one, and otherwise varying. Most passes
 * here exist to prove more of the kernel uniform, or to find how varying addresses lie. All assume
 * reducible flow with its loops and dominators analysed, and sites already added. */
#ifndef FOIL_VECTORISE_H
#define FOIL_VECTORISE_H

#include "emulator/compiler/passes/passes.h"

/* Counts one sweep of an analysis that repeats until nothing changes. Real kernels take a handful,
 * so after this many the vectoriser gives up, rather than take quadratic time or hang. */
static inline void vectorise_count_sweep(ir_function *fn, int *sweeps) {
    enum { MAX_SWEEPS = 256 };
    if (++*sweeps > MAX_SWEEPS)
        ir_give_up(fn, "an analysis does not settle");
}

/* Whether the vector path can run this kernel. */
bool vectorise_is_possible(const ir_function *fn);

/* Whether the kernel could tell if its threads were packed into SIMD-groups with gaps. */
bool vectorise_sees_packing(ir_function *fn);

/* Spells positions in terms of the lane, as `row` promises, and separates the lane's bits from the
 * SIMD-group's wherever they do not mix. */
void vectorise_separate(ir_function *fn);

/* Finds which values vary between lanes, which depend on the lane's number alone, and where lanes
 * wait for one another. */
void vectorise_find_divergence(ir_function *fn);

/* Whether the lanes that run `user` may see different values. A uniform value varies there once it
 * has left a diverging loop, so until exit copies are added, `varying` alone does not tell. */
bool vectorise_varies_at(const ir_value *value, const ir_block *user);

/* Makes a varying counter with a uniform step into its start plus a uniform counter. */
bool vectorise_split_counters(ir_function *fn);

/* Gives values that outlive a diverging loop a copy that lanes keep once they have left. */
void vectorise_add_exit_copies(ir_function *fn);

/* Turns SIMD-group operations into permutations. */
void vectorise_lower_collectives(ir_function *fn);

/* Rewrites varying pointers as some base plus a constant, which `pass_number_values` can then
 * match. */
void vectorise_expose_offsets(ir_function *fn);

/* Joins accesses that lie side by side. */
void vectorise_merge_accesses(ir_function *fn);

/* Works out the masks of branches on the lane's position without vectors. */
void vectorise_find_masks(ir_function *fn);

/* Finds the accesses whose lanes lie in a few runs of memory. */
void vectorise_coalesce(ir_function *fn);

/* Reads fields of constant buffers up front, leaving only the check where the load was. */
void vectorise_peek_constants(ir_function *fn);

/* Finds the values that are the same throughout a threadgroup. */
void vectorise_find_invariants(ir_function *fn);

/* Sets `runs_in_rounds` if every barrier can be a loop over SIMD-groups. */
void vectorise_fission_barriers(ir_function *fn);

/* Keeps in the frame whatever must outlive a barrier or a poll. */
void vectorise_spill(ir_function *fn);

/* Whether a leaf is the same throughout a threadgroup. */
static inline bool vectorise_is_group_leaf(const ir_value *leaf) {
    return leaf->op == IR_GRID ? leaf->imm / 3 < IR_GRID_FIRST_LOCAL : !ir_has(leaf, IR_VARYING);
}

/* Sets `lanes` if the value depends on the lane's number alone. */
void vectorise_tabulate(ir_function *fn, ir_value *value);

#endif
