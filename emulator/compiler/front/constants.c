#include "emulator/compiler/front/constants.h"

#include "emulator/compiler/front/module.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static const msl_constant *find_given(const constant_values *values, const char *symbol) {
    for (size_t i = 0; i < values->given_count; i++)
        if (strcmp(values->given[i].symbol, symbol) == 0)
            return &values->given[i];
    return NULL;
}

static void answer_is_defined(const constant_values *values, LLVMModuleRef module) {
    LLVMValueRef function = LLVMGetNamedFunction(module, "__foil_constant_defined");
    for (LLVMUseRef use; function && (use = LLVMGetFirstUse(function));) {
        LLVMValueRef call = LLVMGetUser(use);
        const msl_constant *constant = find_given(values, module_name_of(LLVMGetOperand(call, 0)));
        LLVMReplaceAllUsesWith(call,
                               LLVMConstInt(LLVMTypeOf(call), constant && constant->value, 0));
        LLVMInstructionEraseFromParent(call);
    }
}

static void define(job *work, LLVMModuleRef module, const msl_constant *constant) {
    const char *data = constant->value ? constant->value : JOB_NEW(work, char, constant->size);
    LLVMValueRef value = LLVMConstStringInContext(LLVMGetModuleContext(module), data,
                                                  (unsigned)constant->size, true);
    LLVMValueRef global =
        LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(value), "", SPACE_CONSTANT);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMReplaceAllUsesWith(LLVMGetNamedGlobal(module, constant->symbol), global);
}

/* Has LLVM run the initialisers, in a copy of the module from which the kernels are dropped. */
static LLVMModuleRef evaluate(const constant_values *values) {
    LLVMModuleRef module =
        job_own(values->work, module_read(values->bitcode, false), module_release);
    answer_is_defined(values, module);
    for (size_t i = 0; i < values->given_count; i++)
        define(values->work, module, &values->given[i]);
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    if (annotations)
        LLVMDeleteGlobal(annotations);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at)) {
            LLVMSetComdat(at, NULL);
            LLVMSetLinkage(at, LLVMInternalLinkage);
        }
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (LLVMGetLinkage(at) != LLVMAppendingLinkage)
            LLVMSetLinkage(at, LLVMExternalLinkage);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMConsumeError(LLVMRunPasses(module, "globaldce,function(sroa),globalopt", NULL, options));
    LLVMDisposePassBuilderOptions(options);
    return module;
}

int64_t constants_value(constant_values *values, const char *symbol) {
    const msl_constant *given = find_given(values, symbol);
    if (given) {
        int64_t value = 0;
        if (given->value)
            memcpy(&value, given->value, given->size < sizeof value ? given->size : sizeof value);
        return value;
    }
    if (!values->evaluated)
        values->evaluated = evaluate(values);
    LLVMValueRef pending = LLVMGetNamedGlobal(values->evaluated, "llvm.global_ctors");
    LLVMValueRef value = LLVMGetInitializer(LLVMGetNamedGlobal(values->evaluated, symbol));
    if (!LLVMIsAConstantInt(value) || (pending && LLVMGetNumOperands(LLVMGetInitializer(pending))))
        job_fail(values->work, "unsupported",
                 "error: a parameter's attribute depends on a constant that cannot be evaluated");
    return LLVMConstIntGetSExtValue(value);
}
