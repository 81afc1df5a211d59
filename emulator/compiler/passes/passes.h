/* Passes over a whole kernel. Each file explains its own, and driver/translate.c gives their order.
 * Each takes valid IR and leaves valid IR, as ir_verify defines it, and tells the others nothing
 * except through the IR. Those that return a value say whether they changed anything. */
#ifndef FOIL_PASSES_H
#define FOIL_PASSES_H

#include "emulator/compiler/ir/build.h"
#include "emulator/compiler/ir/worklist.h"

/* Folds values and branches, and drops what is unreachable or unused. */
void pass_simplify(ir_function *fn);
void pass_remove_dead_code(ir_function *fn);

/* Turns thread variables that are only accessed at known, valid places into values. */
bool pass_replace_scalars(ir_function *fn);

/* Turns a load from `c ? a : b`, where both are thread variables, into a choice of two loads. */
bool pass_split_choices(ir_function *fn);

/* Rewrites the arithmetic of fast and relaxed modes as Apple's compiler does. */
bool pass_apply_fast_math(ir_function *fn);

/* Fuses a product with the one sum that uses it. */
void pass_contract(ir_function *fn);

/* Makes a copy of a bool move its whole byte. */
void pass_copy_whole_bools(ir_function *fn);

/* Unrolls short counted loops that index thread variables, so that those can be promoted. */
bool pass_unroll(ir_function *fn);

/* Turns branches around a few pure operations into selects. */
bool pass_convert_ifs(ir_function *fn);
bool pass_convert_library_ifs(ir_function *fn);

/* Lets a shuffle in one arm of a branch read the lanes that take the other. */
void pass_hoist_guarded_shuffles(ir_function *fn);

/* Computes each pure value once. */
void pass_number_values(ir_function *fn);

/* Gives each access the number of the object that its pointer came from. */
void pass_find_owners(ir_function *fn);

/* Finds the reads of threadgroup memory that `race` need not watch. */
void pass_find_race_free_reads(ir_function *fn);

/* Adds the yield points and fuel that loops and volatile accesses need, and numbers the sites. */
void pass_add_sites(ir_function *fn);

/* Marks the atomics in threadgroup memory that are no part of a lock-free protocol. */
void pass_find_atomic_roles(ir_function *fn);

/* Reports accesses to a variable outside its scope. */
void pass_check_scopes(ir_function *fn);
/* Whether a location, or one of its callers, lies where the object exists. */
bool pass_is_in_scope(const ir_function *fn, const ir_object *object, int location);

/* Reports 32-bit arithmetic that wraps on its way into an address. */
void pass_check_index_wraps(ir_function *fn);

/* Follows each NaN from where it is made, and reports those that reach a buffer. */
void pass_trace_nans(ir_function *fn);

/* Lets the unset function constants that are still read fold to 0, and notes their names. */
bool pass_zero_unset_constants(ir_function *fn);

/* Replaces what nothing wrote with the poison pattern. */
void pass_define_undefined(ir_function *fn);

/* Numbers the objects that are still in use, and places the thread ones in the frame. */
void pass_number_objects(ir_function *fn);

#endif
