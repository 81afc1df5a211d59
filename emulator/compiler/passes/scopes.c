/* Reports an access to a thread variable whose block or function has ended.
 *
 * Everything is inlined, so an access's location and its callers say which variables exist there.
 * Each other variable that the access might reach is compared with its owner. This misses a pointer
 * into an earlier round of a loop, where the variable exists again.
 *
 * It assumes that sites have been added, and that scalar replacement has left such accesses alone.
 *
 *     %l = load %p, %n at=3      =>      %c:1 = eq %n, #a
 *                                        report %c, 2, 0, 0, 0
 *                                        %l = load %p, %n at=3
 */
#include "emulator/compiler/passes/passes.h"

static bool is_before(const ir_location *a, const ir_location *b) {
    return a->line != b->line ? a->line < b->line : a->column < b->column;
}

bool pass_is_in_scope(const ir_function *fn, const ir_object *object, int location) {
    if (!object->scope_start)
        return true;
    const ir_location *start = &fn->locations[object->scope_start];
    /* A function saves its parameters at the place of its call. */
    if (location == start->caller || location == 0)
        return true;
    for (; location; location = fn->locations[location].caller) {
        const ir_location *at = &fn->locations[location];
        if (at->caller == start->caller && strcmp(at->function, start->function) == 0)
            return strcmp(at->file, start->file) != 0 ||
                   !(is_before(at, start) || is_before(&fn->locations[object->scope_end], at));
    }
    return false;
}

static void check(ir_function *fn, ir_value *access, ir_object *object) {
    if (pass_is_in_scope(fn, object, access->location))
        return;
    ir_builder b = ir_before(fn, access);
    ir_value *owner = ir_arg(access, IR_OWNER);
    ir_value *reaches =
        owner->op == IR_OBJECT_NUMBER
            ? ir_constant(fn, 1, 1)
            : ir_binary(&b, IR_EQ, owner, ir_object_leaf(fn, IR_OBJECT_NUMBER, 32, object));
    const ir_site site = {
        .kind = SITE_DANGLING, .location = access->location, .name = object->name};
    ir_report(&b, reaches, ir_add_site(fn, site), ir_constant(fn, 64, access->op != IR_LOAD),
              ir_constant(fn, 64, 0));
}

void pass_check_scopes(ir_function *fn) {
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (!ir_is_access(value) || !ir_may_reach_thread(value))
                continue;
            const ir_value *owner = ir_arg(value, IR_OWNER);
            if (owner->op == IR_OBJECT_NUMBER)
                check(fn, value, owner->object);
            for (size_t i = 0; owner->op != IR_OBJECT_NUMBER && i < fn->object_count; i++)
                check(fn, value, fn->objects[i]);
        }
    }
}
