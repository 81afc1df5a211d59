/* A COUNT starts each of the user's blocks, and one before each branch tells which arm each lane
 * takes. A branch that folds is still counted, with a constant for its arm.
 *
 *     count.0 0:32
 *     %arm:32 = select %c, 0, 1
 *     count.6 %arm
 *     branch %c, @then, @end
 */
#include "emulator/compiler/import/inspection.h"

static json_t *add_table(json_t *tables, const char *key, json_t *value) {
    return json_object_set_new(tables, key, value) == 0 ? value : NULL;
}

void import_start_inspecting(importer *im) {
    const json_t *variant = im->translation->variant, *watches = json_object_get(variant, "watch");
    json_t *tables = im->options.tables;
    const bool counts = json_is_true(json_object_get(variant, "coverage"));
    if (!tables || (!counts && !watches))
        return;
    import_inspector *self = im->inspector = ARENA_NEW(&im->fn->scratch, import_inspector, 1);
    self->plan =
        (coverage_plan){&im->fn->scratch, im->translation->stdlib_directory,
                        .json = counts ? add_table(tables, "coverage", json_object()) : NULL};
    if (!watches)
        return;
    self->watches = add_table(tables, "watched_lines", json_deep_copy(watches));
    self->pieces = add_table(tables, "watch", json_array());
}

static ir_value *arm_of(importer *im, LLVMValueRef terminator, unsigned edge) {
    return ir_constant(im->fn, 32, plan_arm(&im->inspector->plan, terminator, edge));
}

static ir_value *chosen_arm(importer *im, LLVMValueRef terminator) {
    if (!LLVMIsASwitchInst(terminator))
        return ir_select(im->b, import_leaves(im, LLVMGetCondition(terminator))[0],
                         arm_of(im, terminator, 0), arm_of(im, terminator, 1));
    ir_value *value = import_operand(im, terminator, 0), *arm = arm_of(im, terminator, 0);
    for (unsigned edge = 1; edge < LLVMGetNumSuccessors(terminator); edge++) {
        ir_value *matches =
            ir_with_constant(im->b, IR_EQ, value, import_case_label(terminator, edge));
        arm = ir_select(im->b, matches, arm_of(im, terminator, edge), arm);
    }
    return arm;
}

static void count(importer *im, const void *item, ir_value *arm) {
    ir_emit(im->b, IR_COUNT, 0, (uint64_t)plan_probe(&im->inspector->plan, item), IR_ARGS(arm));
}

static void meet_function(importer *im, LLVMValueRef function) {
    import_inspector *self = im->inspector;
    if ((*table_number_slot(&im->fn->scratch, &self->seen, (uintptr_t)function, 0))++)
        return;
    if (self->plan.json)
        plan_add_function(&self->plan, function, im->frame->callee->name, !im->frame->outer);
    if (self->watches)
        stops_find(&im->fn->scratch, function, im->translation->stdlib_directory, self->watches,
                   &self->stops);
}

void import_inspect(importer *im, LLVMValueRef instruction) {
    if (im->evaluating || im->frame->callee->in_library)
        return;
    const import_inspector *self = im->inspector;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    if (instruction == LLVMGetFirstInstruction(block)) {
        meet_function(im, LLVMGetBasicBlockParent(block));
        if (plan_probe(&self->plan, block) >= 0)
            count(im, block, ir_constant(im->fn, 32, 0));
    }
    for (const watch_stop *stop = table_get(&self->stops, (uintptr_t)instruction, 0); stop;
         stop = stop->next)
        import_watch(im, stop, instruction);
    if (plan_probe(&self->plan, instruction) >= 0)
        count(im, instruction, chosen_arm(im, instruction));
}
