/* Control flow: lays a callee's blocks out in source order, leaving out those that no edge
 * reaches once constants are folded. */
#include "emulator/compiler/import/importer.h"

#include <llvm/Config/llvm-config.h>

enum { MAX_DEPTH = 400, MAX_STEPS = 30 * 1000 * 1000 };

typedef struct {
    import_frame frame;
    ir_block **blocks, **latches; /* by the source block's index; NULL until reached */
    ir_block *after;
    ir_value **result;
    ir_value *result_slot;
    int current; /* the source block being read; when evaluating, the next, or -1 */
} call_state;

ir_value **import_single(importer *im, ir_value *value) {
    ir_value **leaves = ARENA_NEW(&im->fn->memory, ir_value *, 1);
    leaves[0] = value;
    return leaves;
}

ir_value **import_leaves(importer *im, LLVMValueRef value) {
    if (LLVMIsAConstant(value))
        return import_constant(im, value);
    ir_value **leaves = im->frame->values[import_number(im, value)];
    if (!leaves)
        ir_fail(im->fn, im->b->location, "Foil does not support this use of 'goto'");
    return leaves;
}

ir_value *import_operand(importer *im, LLVMValueRef user, int index) {
    LLVMValueRef operand = LLVMGetOperand(user, (unsigned)index);
    import_bits(im, LLVMTypeOf(operand));
    return import_leaves(im, operand)[0];
}

static ir_value **refuse(importer *im, LLVMTypeRef type, ir_failure failure, const char *message) {
    if (im->evaluating)
        im->missing = message;
    else
        ir_emit(im->b, IR_UNSUPPORTED, 0, failure, 0, NULL)->text = message;
    return import_layout_of(im, type)->count ? import_constant(im, LLVMConstNull(type)) : NULL;
}

ir_value **import_unsupported(importer *im, LLVMTypeRef type, const char *message) {
    return refuse(im, type, IR_LACKS_FEATURE, message);
}

ir_value **import_invalid(importer *im, LLVMTypeRef type, const char *message) {
    return refuse(im, type, IR_BAD_SOURCE, message);
}

ir_block *import_unplaced_block(importer *im) {
    return ir_unplaced_block(im->fn);
}

void import_enter_block(importer *im, ir_block *block) {
    block->previous = im->fn->last;
    im->fn->last->next = block;
    im->fn->last = im->b->block = block;
}

static ir_access slot_shape(void) {
    return (ir_access){.alignment = 1, .may_be_thread = true};
}

static ir_value *new_slot(importer *im, LLVMTypeRef type) {
    ir_value *slot = import_pointer_to(im, import_typed_object(im, IR_THREAD, "", type));
    import_declare(im, slot, false);
    return slot;
}

/* A phi is a stack slot that each edge fills. Promotion makes it a phi again. */
static ir_value *phi_slot(importer *im, LLVMValueRef phi) {
    void **slot =
        table_slot(&im->fn->memory, &im->globals, (uintptr_t)phi, (uintptr_t)im->frame->values);
    if (!*slot)
        *slot = import_pointer_to(im, import_typed_object(im, IR_THREAD, "", LLVMTypeOf(phi)));
    return *slot;
}

static void fill_phis(importer *im, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    LLVMValueRef phi = LLVMGetFirstInstruction(to);
    for (; LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            if (LLVMGetIncomingBlock(phi, i) == from)
                import_store(im, phi_slot(im, phi), LLVMTypeOf(phi), slot_shape(),
                             import_leaves(im, LLVMGetIncomingValue(phi, i)));
}

static ir_block *take_edge(importer *im, call_state *call, LLVMValueRef terminator, unsigned edge) {
    LLVMBasicBlockRef to = LLVMGetSuccessor(terminator, edge);
    int index = import_number(im, to);
    fill_phis(im, LLVMGetInstructionParent(terminator), to);
    if (im->evaluating) {
        call->current = index;
        return NULL;
    }
    bool goes_back = index <= call->current;
    if (goes_back && !call->blocks[index])
        ir_fail(im->fn, im->b->location, "Foil does not support this use of 'goto'");
    ir_block **target = goes_back ? &call->latches[index] : &call->blocks[index];
    if (!*target)
        *target = import_unplaced_block(im);
    if (goes_back)
        (*target)->location = im->b->location;
    return *target;
}

static void jump(importer *im, ir_block *to) {
    im->b->block->location = im->b->location;
    if (to)
        ir_jump(im->fn, im->b->block, to);
}

static void branch(importer *im, ir_value *condition, ir_block *yes, ir_block *no) {
    im->b->block->location = im->b->location;
    im->b->block->in_library = im->frame->callee->in_library;
    ir_branch(im->fn, im->b->block, condition, yes, no);
}

static bool is_decided(importer *im, const ir_value *condition) {
    if (im->evaluating && condition->op != IR_CONST)
        im->missing = "Foil cannot compute this constant's initialiser";
    return im->evaluating || condition->op == IR_CONST;
}

static void import_branch(importer *im, call_state *call, LLVMValueRef terminator) {
    ir_value *condition = LLVMIsConditional(terminator)
                              ? import_leaves(im, LLVMGetCondition(terminator))[0]
                              : ir_constant(im->fn, 1, 1);
    if (is_decided(im, condition)) {
        jump(im, take_edge(im, call, terminator, ir_is_constant(condition, 1) ? 0 : 1));
        return;
    }
    ir_block *yes = take_edge(im, call, terminator, 0);
    branch(im, condition, yes, take_edge(im, call, terminator, 1));
}

static void import_switch(importer *im, call_state *call, LLVMValueRef terminator) {
    ir_value *value = import_operand(im, terminator, 0);
    for (unsigned edge = 1; edge < LLVMGetNumSuccessors(terminator); edge++) {
#if LLVM_VERSION_MAJOR >= 22
        LLVMValueRef label = LLVMGetSwitchCaseValue(terminator, edge);
#else
        LLVMValueRef label = LLVMGetOperand(terminator, 2 * edge);
#endif
        ir_value *matches = ir_binary(im->b, IR_EQ, value, import_constant(im, label)[0]);
        if (!is_decided(im, matches)) {
            ir_block *rest = import_unplaced_block(im);
            branch(im, matches, take_edge(im, call, terminator, edge), rest);
            import_enter_block(im, rest);
        } else if (ir_is_constant(matches, 1)) {
            jump(im, take_edge(im, call, terminator, edge));
            return;
        }
    }
    jump(im, take_edge(im, call, terminator, 0));
}

static void import_return(importer *im, call_state *call, LLVMValueRef terminator) {
    LLVMValueRef value = LLVMGetNumOperands(terminator) ? LLVMGetOperand(terminator, 0) : NULL;
    if (value)
        call->result = import_leaves(im, value);
    if (call->result_slot)
        import_store(im, call->result_slot, LLVMTypeOf(value), slot_shape(), call->result);
    if (call->after)
        jump(im, call->after);
    if (im->evaluating)
        call->current = -1;
}

static void import_terminator(importer *im, call_state *call, LLVMValueRef terminator) {
    switch (LLVMGetInstructionOpcode(terminator)) {
    case LLVMBr: import_branch(im, call, terminator); break;
    case LLVMSwitch: import_switch(im, call, terminator); break;
    case LLVMRet: import_return(im, call, terminator); break;
    case LLVMUnreachable:
        /* Such as the end of a function that has to return a value: the caller goes on with 0. */
        if (call->after)
            jump(im, call->after);
        if (im->evaluating)
            call->current = -1;
        break;
    default: ir_fail(im->fn, im->b->location, "Foil does not support this kind of jump");
    }
}

static void import_contents(importer *im, call_state *call, LLVMBasicBlockRef block) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    for (int number = import_number(im, instruction);; number++) {
        if (++im->steps > MAX_STEPS)
            ir_fail(im->fn, im->b->location, "the kernel is too large once its calls are inlined");
        im->b->location = import_location(im, instruction);
        if (instruction == terminator)
            break;
        if (LLVMIsAPHINode(instruction))
            call->frame.values[number] =
                import_load(im, phi_slot(im, instruction), LLVMTypeOf(instruction), slot_shape());
        else if (!call->frame.callee->is_forwarded[number])
            call->frame.values[number] = import_instruction(im, instruction);
        instruction = LLVMGetNextInstruction(instruction);
    }
    import_terminator(im, call, terminator);
}

/* Inner loops close first. */
static void close_loops(importer *im, call_state *call) {
    for (int header = call->current; header >= 0; header--) {
        ir_block *latch = call->latches[header];
        if (latch && call->frame.callee->blocks[header].loop_end == call->current) {
            import_enter_block(im, latch);
            ir_jump(im->fn, latch, call->blocks[header]);
        }
    }
}

static void lay_out_blocks(importer *im, call_state *call, LLVMTypeRef result_type) {
    const import_function *callee = call->frame.callee;
    call->blocks = ARENA_NEW(&im->fn->memory, ir_block *, (size_t)callee->block_count);
    call->latches = ARENA_NEW(&im->fn->memory, ir_block *, (size_t)callee->block_count);
    call->after = import_unplaced_block(im);
    if (import_layout_of(im, result_type)->count)
        call->result_slot = new_slot(im, result_type);
    for (; call->current < callee->block_count; call->current++) {
        ir_block *block = call->blocks[call->current];
        if (block)
            import_enter_block(im, block);
        if (block || call->current == 0)
            import_contents(im, call, callee->blocks[call->current].source);
        close_loops(im, call);
    }
    import_enter_block(im, call->after);
    bool is_one_path = callee->return_count == 1 && call->after->predecessor_count == 1;
    if (call->result_slot && !(is_one_path && call->result))
        call->result = import_load(im, call->result_slot, result_type, slot_shape());
}

static bool are_constants(LLVMValueRef function, ir_value **const *arguments) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (arguments[i][0]->op != IR_CONST)
            return false;
    return true;
}

ir_value **import_inline(importer *im, LLVMValueRef function, ir_value **const *arguments) {
    import_function *callee = import_function_of(im, function);
    LLVMTypeRef result_type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    bool was_active = callee->is_active;
    if (was_active && !im->evaluating && !are_constants(function, arguments))
        return import_unsupported(im, result_type,
                                  "recursion is not supported, unless the arguments are constants");
    if (im->depth == MAX_DEPTH)
        ir_fail(im->fn, im->b->location, "calls are nested more than 400 deep");

    call_state call = {.frame = {callee, NULL, im->b->location}};
    call.frame.values = ARENA_NEW(&im->fn->memory, ir_value **, (size_t)callee->value_count);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        call.frame.values[i] = arguments[i];
    import_frame *caller = im->frame;
    im->frame = &call.frame;
    im->depth++;
    callee->is_active = true;
    if (im->evaluating)
        while (call.current >= 0)
            import_contents(im, &call, callee->blocks[call.current].source);
    else if (callee->block_count == 1)
        import_contents(im, &call, callee->blocks[0].source);
    else
        lay_out_blocks(im, &call, result_type);
    callee->is_active = was_active;
    im->depth--;
    im->frame = caller;
    im->b->location = call.frame.caller;
    bool lacks_result = !call.result && import_layout_of(im, result_type)->count;
    return lacks_result ? import_constant(im, LLVMConstNull(result_type)) : call.result;
}
