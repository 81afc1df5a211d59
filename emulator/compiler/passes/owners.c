/* Provenance: gives each access the number of the object that its pointer came from, so that it is
 * checked against that object, and not against whichever one it happens to land in.
 *
 * The pass walks back from each pointer through offsets. A phi or select of pointers gets a twin
 * that chooses between their numbers. A pointer from anywhere else, such as memory, gets a FIND,
 * which asks the launch. Null and undefined pointers belong to object 0, which is empty. The
 * FINDs that the standard library has for its textures are answered in the same way.
 *
 * It assumes that scalar replacement is done, since a pointer that is still in a variable needs a
 * FIND. A simplification should follow, to drop the twins that choose nothing.
 *
 *     %p:64 = select %c, $a, $b            %p:64 = select %c, $a, $b
 *     %q:64 = offset %p, 8           =>    %n:32 = select %c, #a, #b
 *     store %q, 0, 7:32                    %q:64 = offset %p, 8
 *                                          store %q, %n, 7:32
 */
#include "emulator/compiler/passes/passes.h"

typedef struct {
    ir_function *fn;
    ir_value_map owners;
    ir_value **choices; /* the phis and selects whose twins lack operands */
    size_t choice_count;
} owner_search;

static ir_value *owner_of(owner_search *search, ir_value *pointer) {
    ir_function *fn = search->fn;
    ir_value *none = ir_constant(fn, 32, 0), *base = pointer;
    while (base->op == IR_OFFSET && !IR_AT(search->owners, base))
        base = ir_arg(base, 0);
    ir_value **owner = &IR_AT(search->owners, base);
    if (*owner)
        return IR_AT(search->owners, pointer) = *owner;
    ir_builder b = ir_after(fn, base);
    if (base->op == IR_OBJECT) {
        *owner = ir_object_leaf(fn, IR_OBJECT_NUMBER, 32, base->object);
    } else if (base->op == IR_UNDEF || ir_is_constant(base, 0)) {
        *owner = none;
    } else if (base->op == IR_PHI || base->op == IR_SELECT) {
        *owner = base->op == IR_PHI
                     ? ir_add_phi(fn, base->block, none)
                     : ir_emit(&b, IR_SELECT, 32, 0, IR_ARGS(ir_arg(base, 0), none, none));
        ARENA_PUSH(&fn->scratch, search->choices, search->choice_count, base);
    } else {
        *owner = ir_emit(&b, IR_FIND, 32, 0, IR_ARGS(base));
    }
    return IR_AT(search->owners, pointer) = *owner;
}

void pass_find_owners(ir_function *fn) {
    owner_search search = {.fn = fn, .owners = IR_NEW_MAP(fn)};
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (ir_is_access(value))
                value->args[IR_OWNER] = owner_of(&search, ir_arg(value, IR_POINTER));
            else if (value->op == IR_FIND)
                ir_replace(value, owner_of(&search, ir_arg(value, 0)));
        }
    }
    for (size_t i = 0; i < search.choice_count; i++) {
        const ir_value *choice = search.choices[i];
        ir_value *twin = IR_AT(search.owners, choice);
        for (int arm = choice->op == IR_SELECT; arm < choice->arg_count; arm++)
            twin->args[arm] = owner_of(&search, ir_arg(choice, arm));
    }
}
