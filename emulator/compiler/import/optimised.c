/* What differs when a function comes from Apple's optimiser, and not straight from clang: its lines
 * describe calls that were inlined, and one initialiser serves all the function constants. */
#include "emulator/compiler/import/importer.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Lines */

enum { SCOPE_PARENT = 1, SUBPROGRAM_NAME = 2 };

static LLVMValueRef operand_of(importer *im, LLVMMetadataRef node, unsigned index) {
    LLVMValueRef value = LLVMMetadataAsValue(LLVMGetModuleContext(im->translation->module), node);
    const unsigned count = LLVMGetMDNodeNumOperands(value);
    LLVMValueRef *operands = ARENA_NEW(&im->fn->scratch, LLVMValueRef, count + index + 1);
    LLVMGetMDNodeOperands(value, operands);
    return operands[index];
}

/* Julia ends the name of an inlined function with a semicolon. */
static const char *function_of(importer *im, LLVMMetadataRef scope) {
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
        scope = LLVMValueAsMetadata(operand_of(im, scope, SCOPE_PARENT));
    LLVMValueRef name = operand_of(im, scope, SUBPROGRAM_NAME);
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : NULL;
    return text ? arena_copy(&im->fn->memory, text, length - (length && text[length - 1] == ';'))
                : "";
}

static const char *file_of(importer *im, LLVMMetadataRef scope) {
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    unsigned length = 0, directory_length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    const char *directory = file ? LLVMDIFileGetDirectory(file, &directory_length) : "";
    if (length == 0 || name[0] == '/' || directory_length == 0 || directory[0] != '/')
        return arena_copy(&im->fn->memory, name, length);
    return arena_format(&im->fn->memory, "%.*s/%.*s", (int)directory_length, directory, (int)length,
                        name);
}

/* As from source, a place in the standard library counts as that of its call. */
int import_inlined_location(importer *im, LLVMMetadataRef line_info) {
    const int outermost = im->frame->caller;
    const int known = (int)(intptr_t)table_get(&im->locations, (uintptr_t)line_info, outermost);
    if (known)
        return known;
    LLVMMetadataRef call = LLVMDILocationGetInlinedAt(line_info);
    LLVMMetadataRef scope = LLVMDILocationGetScope(line_info);
    const int caller = call ? import_inlined_location(im, call) : outermost;
    const ir_location location = {file_of(im, scope), function_of(im, scope),
                                  (int)LLVMDILocationGetLine(line_info),
                                  (int)LLVMDILocationGetColumn(line_info), caller};
    const bool is_hidden = location.line == 0 || strstr(location.file, "/include/metal/");
    const int number = is_hidden ? caller : ir_add_location(im->fn, location);
    *table_slot(&im->fn->scratch, &im->locations, (uintptr_t)line_info, outermost) =
        (void *)(intptr_t)number;
    return number;
}

/* Unset function constants
 *
 * Each value of the initialiser depends on those that its operands do, less the operands that turn
 * out not to matter. So `defined(a) ? a : 0` does not depend on `a`. */

static const ir_names *unset_in(const importer *im, LLVMValueRef value) {
    return table_get(&im->unset_by_value, (uintptr_t)value, 0);
}

static bool holds(importer *im, LLVMValueRef user, unsigned index, uint64_t value) {
    LLVMValueRef operand = LLVMGetOperand(user, index);
    return import_exact_bits(LLVMTypeOf(operand)) &&
           ir_is_constant(import_leaves(im, operand)[0], value);
}

static bool matters(importer *im, LLVMValueRef user, unsigned index) {
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMPHI: return LLVMGetIncomingBlock(user, index) == im->previous_block;
    case LLVMSelect: return index == 0 || holds(im, user, 0, index == 1);
    case LLVMAnd:
    case LLVMOr:
        return unset_in(im, LLVMGetOperand(user, 1 - index)) ||
               !holds(im, user, 1 - index, LLVMGetInstructionOpcode(user) == LLVMOr) ||
               (LLVMGetInstructionOpcode(user) == LLVMOr &&
                import_exact_bits(LLVMTypeOf(user)) > 1);
    default: return true;
    }
}

void import_gather_unset(importer *im, LLVMValueRef instruction) {
    im->unset_constants = NULL;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        const ir_names *names = unset_in(im, LLVMGetOperand(instruction, i));
        if (names && matters(im, instruction, i))
            ir_add_names(im->fn, &im->unset_constants, names);
    }
    if (LLVMIsATerminatorInst(instruction))
        im->previous_block = LLVMGetInstructionParent(instruction);
}

void import_note_unset(importer *im, LLVMValueRef instruction) {
    *table_slot(&im->fn->scratch, &im->unset_by_value, (uintptr_t)instruction, 0) =
        (void *)im->unset_constants;
}
