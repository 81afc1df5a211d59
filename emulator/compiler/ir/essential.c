/* Counts the uses that a kernel would have with no checks and no watches. Whatever has an effect of
 * its own or decides a branch is essential, and so are its operands, as in dead code elimination.
 *
 * A checked assert() is the exception, since it brings branches too. In a kernel that has one, a
 * short branch is essential only if something in its arms is, or a phi where they join. */
#include "emulator/compiler/ir/worklist.h"

enum { MAX_ARM_BLOCKS = 32, MAX_SWEEPS = 8 };

typedef struct {
    ir_function *fn;
    ir_int_map uses;
    ir_worklist values;
    ir_bool_map branches;
} essentials;

static bool only_observes(const ir_value *value) {
    return value->op == IR_REPORT || value->op == IR_SHOW || value->op == IR_SHOW_AT;
}

static bool has_assertions(const ir_function *fn) {
    for (size_t i = 0; i < fn->site_count; i++)
        if (fn->sites[i]->kind == SITE_ASSERTION)
            return true;
    return false;
}

static void add_use(essentials *self, ir_value *value) {
    IR_AT(self->uses, value)++;
    ir_worklist_add(&self->values, value);
}

static void mark_operands(essentials *self) {
    for (const ir_value *value; (value = ir_worklist_take(&self->values));)
        for (int i = 0; i < value->arg_count; i++)
            add_use(self, ir_arg(value, i));
}

/* What an arm computes or loads can leave it only through these. */
static bool matters(essentials *self, const ir_value *value) {
    if (value->op == IR_PHI)
        return IR_AT(self->uses, value) > 0;
    return ir_has(value, IR_EFFECT) && !only_observes(value) && value->op != IR_LOAD &&
           value->op != IR_DECLARE;
}

static bool decides_anything(essentials *self, const ir_block *head) {
    const ir_block *block = head;
    for (int join = head->index + 1; block->index < join; block = block->next) {
        for (int i = 0; i < 2 && block->successors[i]; i++) {
            const int target = block->successors[i]->index;
            if (target <= block->index || target > head->index + MAX_ARM_BLOCKS)
                return true;
            join = target > join ? target : join;
        }
        for (const ir_value *value = block->first; block != head && value; value = value->next)
            if (matters(self, value))
                return true;
    }
    for (const ir_value *phi = block->first; phi && phi->op == IR_PHI; phi = phi->next)
        if (matters(self, phi))
            return true;
    return false;
}

/* Whether it found any. */
static bool mark_branches(essentials *self, bool takes_all) {
    bool found = false;
    for (const ir_block *block = self->fn->last; block; block = block->previous) {
        if (!block->condition || IR_AT(self->branches, block) ||
            !(takes_all || decides_anything(self, block)))
            continue;
        found = IR_AT(self->branches, block) = true;
        add_use(self, ir_current(block->condition));
        mark_operands(self);
    }
    return found;
}

ir_int_map ir_count_essential_uses(ir_function *fn) {
    essentials self = {.fn = fn,
                       .uses = IR_NEW_MAP(fn),
                       .values = IR_NEW_WORKLIST(fn),
                       .branches = IR_NEW_MAP(fn)};
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (ir_has(value, IR_EFFECT) && !only_observes(value))
                ir_worklist_add(&self.values, value);
    mark_operands(&self);
    for (int sweep = has_assertions(fn) ? 0 : MAX_SWEEPS;
         mark_branches(&self, sweep >= MAX_SWEEPS);)
        sweep++;
    return self.uses;
}
