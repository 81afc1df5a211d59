#include "emulator/compiler/base/module.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>

/* Without a handler, LLVM ends the process at the first error. */
static void ignore(LLVMDiagnosticInfoRef message, void *context) {
    (void)message;
    (void)context;
}

static LLVMModuleRef read_in(LLVMContextRef context, bytes bitcode, bool lazily) {
    LLVMContextSetDiagnosticHandler(context, ignore, NULL);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "library", false);
    LLVMModuleRef module = NULL;
    const bool failed = lazily ? LLVMGetBitcodeModuleInContext2(context, buffer, &module)
                               : LLVMParseBitcodeInContext2(context, buffer, &module);
    if (!lazily)
        LLVMDisposeMemoryBuffer(buffer);
    return failed ? NULL : module;
}

LLVMModuleRef module_read(bytes bitcode, bool lazily) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = read_in(context, bitcode, lazily);
    if (!module)
        LLVMContextDispose(context);
    return module;
}

LLVMModuleRef module_read_beside(LLVMModuleRef other, bytes bitcode) {
    return read_in(LLVMGetModuleContext(other), bitcode, false);
}

static void release_buffer(void *buffer) {
    LLVMDisposeMemoryBuffer(buffer);
}

bytes module_write(job *work, LLVMModuleRef module) {
    LLVMMemoryBufferRef buffer =
        job_own(work, LLVMWriteBitcodeToMemoryBuffer(module), release_buffer);
    return (bytes){LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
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
