#include "emulator/compiler/front/check_module.h"

#include "emulator/compiler/front/debug_info.h"
#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/module.h"
#include "emulator/compiler/import/tail_calls.h"

#include <string.h>

typedef struct {
    const token_list *tokens;
    declaration_list declarations;
    debug_reader debug;
    table visits; /* of a function: itself while its calls are followed, then the checker */
} checker;

static const char *file_of(job *work, LLVMValueRef value) {
    unsigned length = 0;
    const char *name = LLVMGetDebugLocFilename(value, &length);
    return JOB_FORMAT(work, "%.*s", (int)length, length ? name : "");
}

static _Noreturn void refuse(const checker *self, LLVMValueRef instruction, const char *text) {
    const token place = {.file = file_of(self->tokens->work, instruction),
                         .line = (int)LLVMGetDebugLocLine(instruction),
                         .column = (int)LLVMGetDebugLocColumn(instruction)};
    diagnostics_fail(self->tokens, *place.file ? &place : NULL, "%s", text);
}

/* False for the standard library's, and for what clang makes itself, such as copy constructors. */
static bool is_users(const checker *self, LLVMValueRef function) {
    return LLVMIsAFunction(function) && LLVMGetSubprogram(function) &&
           LLVMGetDebugLocLine(function) > 0 &&
           !text_starts_with(file_of(self->tokens->work, function), SYSTEM_DIRECTORY);
}

static unsigned space_of(LLVMValueRef pointer) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

/* A device method's `this` is in the wider space, and the assignments that clang writes look like
 * the user's. What else it writes has unnamed parameters. */
static bool is_parameter_of_users(const checker *self, LLVMValueRef call, LLVMValueRef value) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!is_users(self, callee))
        return false;
    for (unsigned i = 0; i < LLVMCountParams(callee); i++) {
        const char *name = module_name_of(LLVMGetParam(callee, i));
        if (LLVMGetOperand(call, i) != value || !*name)
            continue;
        if (strcmp(name, "this") != 0)
            return true;
        if (space_of(value) == SPACE_THREAD &&
            strcmp(debug_type_name(&self->debug, LLVMGetSubprogram(callee)), "operator=") != 0)
            return true;
    }
    return false;
}

static bool is_used_as_such(const checker *self, LLVMValueRef cast) {
    for (LLVMUseRef use = LLVMGetFirstUse(cast); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAReturnInst(user) || LLVMIsAStoreInst(user) || LLVMIsALoadInst(user) ||
            LLVMIsAGetElementPtrInst(user) ||
            (LLVMIsACallInst(user) && is_parameter_of_users(self, user, cast)))
            return true;
    }
    return false;
}

/* clang has `thread` contain every space, and `constant` contain `device`. */
static void check_cast(const checker *self, LLVMValueRef cast) {
    LLVMValueRef source = LLVMGetOperand(cast, 0);
    const char *from = module_space_name(space_of(source));
    const char *to = module_space_name(space_of(cast));
    if (from == to || !is_used_as_such(self, cast))
        return;
    /* The library's subscripts give a constant object's element as `const device`. */
    while (LLVMIsAGetElementPtrInst(source))
        source = LLVMGetOperand(source, 0);
    if (space_of(cast) == SPACE_CONSTANT && LLVMIsACallInst(source))
        return;
    refuse(
        self, cast,
        JOB_FORMAT(self->tokens->work, "cannot convert from the %s address space to %s", from, to));
}

/* Its recursion may end once constants are folded, which only a pipeline can tell. */
static bool is_constexpr(const checker *self, LLVMValueRef function) {
    for (size_t i = 0; i < self->declarations.count; i++) {
        const declaration *item = &self->declarations.items[i];
        if (!item->name || item->name->line != (int)LLVMGetDebugLocLine(function))
            continue;
        const char *name = debug_type_name(&self->debug, LLVMGetSubprogram(function));
        const token plain = {.text = name, .length = (int)strcspn(name, "<")};
        for (const token *at = item->first; token_same(item->name, &plain) && at < item->name; at++)
            if (token_is(at, "constexpr"))
                return true;
    }
    return false;
}

typedef struct {
    LLVMValueRef function, next;
    bool is_users;
} frame;

static LLVMValueRef after(LLVMValueRef instruction) {
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    LLVMBasicBlockRef block =
        next ? NULL : LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : next;
}

static frame enter(checker *self, LLVMValueRef function) {
    *table_slot(&self->tokens->work->memory, &self->visits, (uintptr_t)function, 0) = function;
    return (frame){function, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)),
                   is_users(self, function)};
}

static void visit(checker *self, frame *stack, LLVMValueRef root) {
    job *work = self->tokens->work;
    size_t depth = 0;
    stack[depth++] = enter(self, root);
    while (depth > 0) {
        frame *top = &stack[depth - 1];
        LLVMValueRef at = top->next;
        if (!at) {
            *table_slot(&work->memory, &self->visits, (uintptr_t)top->function, 0) = self;
            depth--;
            continue;
        }
        top->next = after(at);
        if (top->is_users && LLVMIsAAddrSpaceCastInst(at))
            check_cast(self, at);
        LLVMValueRef callee = LLVMIsACallInst(at) ? LLVMGetCalledValue(at) : NULL;
        if (!LLVMIsAFunction(callee) || LLVMIsDeclaration(callee))
            continue;
        const void *state = table_get(&self->visits, (uintptr_t)callee, 0);
        if (state == callee && !import_is_tail_call(at) && !is_constexpr(self, callee))
            refuse(self, at,
                   JOB_FORMAT(work, "recursion is not supported: '%s' calls itself",
                              debug_function_name(&self->debug, LLVMGetSubprogram(callee))));
        if (!state)
            stack[depth++] = enter(self, callee);
    }
}

void check_module(const rewritten *source, LLVMModuleRef module) {
    const token_list *tokens = &source->tokens;
    checker self = {
        tokens, source->declarations, {tokens->work, LLVMGetModuleContext(module)}, {0}};
    size_t count = 0;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        count++;
    frame *stack = JOB_NEW(tokens->work, frame, count);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at) && !table_get(&self.visits, (uintptr_t)at, 0))
            visit(&self, stack, at);
}
