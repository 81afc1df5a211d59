#include "emulator/compiler/front/tail_calls.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Transforms/PassBuilder.h>

enum { MAX_JUMPS = 64 };

static bool leads_to_return(LLVMValueRef at) {
    for (int i = 0; i < MAX_JUMPS && LLVMIsABranchInst(at) && !LLVMIsConditional(at); i++)
        at = LLVMGetFirstInstruction(LLVMGetSuccessor(at, 0));
    return LLVMIsAReturnInst(at) && LLVMGetNumOperands(at) == 0;
}

/* LLVM's pass wants the return right after the call. Returns whether there is such a call. */
static bool return_after_self_calls(LLVMValueRef function) {
    bool found = false;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsACallInst(call) ||
            LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)) != function ||
            !leads_to_return(LLVMGetNextInstruction(call)))
            continue;
        LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(call)));
        LLVMInstructionEraseFromParent(LLVMGetNextInstruction(call));
        LLVMPositionBuilderAtEnd(builder, LLVMGetInstructionParent(call));
        LLVMBuildRetVoid(builder);
        LLVMDisposeBuilder(builder);
        found = true;
    }
    return found;
}

static void release_buffer(void *buffer) {
    LLVMDisposeMemoryBuffer(buffer);
}

bytes tail_calls_remove(job *work, LLVMModuleRef module, bytes bitcode) {
    bool found = false;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        found |= return_after_self_calls(at);
    if (!found)
        return bitcode;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMConsumeError(LLVMRunPasses(module, "function(tailcallelim)", NULL, options));
    LLVMDisposePassBuilderOptions(options);
    LLVMMemoryBufferRef buffer =
        job_own(work, LLVMWriteBitcodeToMemoryBuffer(module), release_buffer);
    return (bytes){LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}
