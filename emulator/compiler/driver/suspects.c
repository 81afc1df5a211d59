/* A depth-first walk of the call graph. */
#include "emulator/compiler/driver/suspects.h"

#include "emulator/compiler/base/module.h"

/* A function is a suspect while its calls are followed, so meeting it again shows recursion. */
enum { UNSEEN, SUSPECT, CLEAR };

static bool is_suspect(job *work, table *known, LLVMValueRef function) {
    if (LLVMIsDeclaration(function))
        return text_starts_with(module_name_of(function), "__foil_unsupported");
    const uint64_t state = table_get_number(known, (uintptr_t)function, 0);
    if (state != UNSEEN)
        return state == SUSPECT;
    *table_number_slot(&work->memory, known, (uintptr_t)function, 0) = SUSPECT;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (LLVMIsACallInst(at) && LLVMIsAFunction(LLVMGetCalledValue(at)) &&
                is_suspect(work, known, LLVMGetCalledValue(at)))
                return true;
    *table_number_slot(&work->memory, known, (uintptr_t)function, 0) = CLEAR;
    return false;
}

bool suspects_include(job *work, table *known, LLVMModuleRef module, const char *symbol) {
    LLVMValueRef function = LLVMGetNamedFunction(module, symbol);
    return function && is_suspect(work, known, function);
}
