#include "emulator/compiler/front/module.h"

#include <llvm-c/BitReader.h>

/* Without a handler, LLVM ends the process at the first error. */
static void ignore(LLVMDiagnosticInfoRef message, void *context) {
    (void)message;
    (void)context;
}

LLVMModuleRef module_read(bytes bitcode, bool lazily) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, ignore, NULL);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "library", false);
    LLVMModuleRef module = NULL;
    const bool failed = lazily ? LLVMGetBitcodeModuleInContext2(context, buffer, &module)
                               : LLVMParseBitcodeInContext2(context, buffer, &module);
    if (!lazily)
        LLVMDisposeMemoryBuffer(buffer);
    if (failed)
        LLVMContextDispose(context);
    return failed ? NULL : module;
}

void module_release(void *module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
}

const char *module_name_of(LLVMValueRef value) {
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

const char *module_space_name(unsigned space) {
    return space == SPACE_DEVICE        ? "device"
           : space == SPACE_CONSTANT    ? "constant"
           : space == SPACE_THREADGROUP ? "threadgroup"
                                        : "thread";
}
