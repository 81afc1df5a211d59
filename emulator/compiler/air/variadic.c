/* Variable arguments. AIR has them only for logging: a function calls va_start, and hands the list
 * to air.os_log. So the list can have the form that the standard library's logging takes, which is
 * a count, and then a word for each scalar. Each caller builds it, and passes it as one more
 * argument. */
#include "emulator/compiler/air/steps.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Integers are extended, and floats become the bits of a float. */
static LLVMValueRef to_word(const air_module *self, LLVMValueRef scalar) {
    LLVMBuilderRef b = self->builder;
    LLVMTypeRef word = LLVMInt64TypeInContext(self->context);
    switch (LLVMGetTypeKind(LLVMTypeOf(scalar))) {
    case LLVMIntegerTypeKind: return LLVMBuildIntCast2(b, scalar, word, true, "");
    case LLVMPointerTypeKind: return LLVMBuildPtrToInt(b, scalar, word, "");
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        scalar = LLVMBuildFPCast(b, scalar, LLVMFloatTypeInContext(self->context), "");
        scalar = LLVMBuildBitCast(b, scalar, LLVMInt32TypeInContext(self->context), "");
        return LLVMBuildZExt(b, scalar, word, "");
    default: return LLVMConstNull(word);
    }
}

static LLVMValueRef build_list(const air_module *self, LLVMValueRef call, unsigned first) {
    LLVMBuilderRef b = self->builder;
    LLVMTypeRef word = LLVMInt64TypeInContext(self->context);
    LLVMValueRef *words = NULL;
    size_t count = 0;
    JOB_PUSH(self->work, words, count, NULL);
    air_build_before(self, call);
    for (unsigned i = first; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef value = LLVMGetOperand(call, i);
        const bool is_vector = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
        for (unsigned k = 0; k < air_passed_count(LLVMTypeOf(value)); k++) {
            LLVMValueRef scalar =
                is_vector ? LLVMBuildExtractElement(b, value, LLVMConstInt(word, k, false), "")
                          : value;
            JOB_PUSH(self->work, words, count, to_word(self, scalar));
        }
    }
    words[0] = LLVMConstInt(word, count - 1, false);
    LLVMValueRef list = air_new_slot(self, call, LLVMArrayType2(word, count));
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef index = LLVMConstInt(word, i, false);
        LLVMBuildStore(b, words[i], LLVMBuildGEP2(b, word, list, &index, 1, ""));
    }
    return list;
}

static void take_list_from(const air_module *self, LLVMBasicBlockRef block, LLVMValueRef list) {
    LLVMValueRef next = NULL;
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = next) {
        next = LLVMGetNextInstruction(at);
        const char *callee = LLVMIsACallInst(at) ? module_name_of(LLVMGetCalledValue(at)) : "";
        const bool starts = text_starts_with(callee, "llvm.va_start");
        if (starts) {
            air_build_before(self, at);
            LLVMBuildStore(self->builder, list, LLVMGetOperand(at, 0));
        }
        if (starts || text_starts_with(callee, "llvm.va_end"))
            LLVMInstructionEraseFromParent(at);
    }
}

void air_lower_variadic(const air_module *self, LLVMValueRef function) {
    LLVMTypeRef old_type = LLVMGlobalGetValueType(function);
    if (!LLVMIsFunctionVarArg(old_type))
        return;
    const unsigned fixed = LLVMCountParams(function);
    LLVMTypeRef *types = JOB_NEW(self->work, LLVMTypeRef, fixed + 1);
    LLVMGetParamTypes(old_type, types);
    types[fixed] = LLVMPointerTypeInContext(self->context, AIR_THREAD);
    LLVMTypeRef type = LLVMFunctionType(LLVMGetReturnType(old_type), types, fixed + 1, false);
    LLVMValueRef lowered = LLVMAddFunction(self->module, module_name_of(function), type);

    const air_list calls = air_calls_of(self, function);
    LLVMValueRef *arguments = JOB_NEW(self->work, LLVMValueRef, fixed + 1);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i];
        for (unsigned k = 0; k < fixed; k++)
            arguments[k] = LLVMGetOperand(call, k);
        arguments[fixed] = build_list(self, call, fixed);
        LLVMReplaceAllUsesWith(
            call, LLVMBuildCall2(self->builder, type, lowered, arguments, fixed + 1, ""));
        LLVMInstructionEraseFromParent(call);
    }
    for (unsigned i = 0; i < fixed; i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(lowered, i));
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(function));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(lowered, block);
        take_list_from(self, block, LLVMGetParam(lowered, fixed));
    }
}
