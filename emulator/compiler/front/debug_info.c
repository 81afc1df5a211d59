#include "emulator/compiler/front/debug_info.h"

#include "emulator/compiler/front/spelling.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

/* From LLVM 21, a type's size and offset are operands too. */
enum { SIZE_OPERANDS = LLVM_VERSION_MAJOR >= 21 ? 2 : 0 };
enum {
    SCOPE = 1,
    NAME = 2,
    FUNCTION_TYPE = 4,
    TEMPLATE_PARAMETER_TYPE = 1,
    BASE_TYPE = 3 + SIZE_OPERANDS,
    ELEMENTS = 4 + SIZE_OPERANDS,
    TEMPLATE_PARAMETERS = 6 + SIZE_OPERANDS,
};

static debug_list operands(const debug_reader *reader, LLVMMetadataRef node) {
    if (!node)
        return (debug_list){0};
    LLVMValueRef wrapped = LLVMMetadataAsValue(reader->context, node);
    debug_list list = {.count = LLVMGetMDNodeNumOperands(wrapped)};
    LLVMValueRef *values = JOB_NEW(reader->work, LLVMValueRef, list.count);
    LLVMGetMDNodeOperands(wrapped, values);
    list.items = JOB_NEW(reader->work, LLVMMetadataRef, list.count);
    for (unsigned i = 0; i < list.count; i++)
        list.items[i] = values[i] ? LLVMValueAsMetadata(values[i]) : NULL;
    return list;
}

static LLVMMetadataRef operand(const debug_reader *reader, LLVMMetadataRef node, unsigned index) {
    const debug_list list = operands(reader, node);
    return index < list.count ? list.items[index] : NULL;
}

int debug_tag(LLVMMetadataRef type) {
    return type ? LLVMGetDINodeTag(type) : 0;
}

const char *debug_type_name(const debug_reader *reader, LLVMMetadataRef type) {
    LLVMMetadataRef name = operand(reader, type, NAME);
    if (!name)
        return "";
    unsigned length = 0;
    const char *text = LLVMGetMDString(LLVMMetadataAsValue(reader->context, name), &length);
    return spelling_in_msl(reader->work, JOB_FORMAT(reader->work, "%.*s", (int)length, text));
}

const char *debug_function_name(const debug_reader *reader, LLVMMetadataRef function) {
    const char *name = debug_type_name(reader, function);
    for (LLVMMetadataRef scope = operand(reader, function, SCOPE);
         scope && LLVMGetMetadataKind(scope) == LLVMDINamespaceMetadataKind;
         scope = operand(reader, scope, SCOPE))
        if (*debug_type_name(reader, scope))
            name = JOB_FORMAT(reader->work, "%s::%s", debug_type_name(reader, scope), name);
    return name;
}

bool debug_is_in(const debug_reader *reader, LLVMMetadataRef type, const char *namespace) {
    LLVMMetadataRef scope = operand(reader, type, SCOPE);
    return scope && LLVMGetMetadataKind(scope) == LLVMDINamespaceMetadataKind &&
           strcmp(debug_type_name(reader, scope), namespace) == 0;
}

LLVMMetadataRef debug_base_type(const debug_reader *reader, LLVMMetadataRef type) {
    return operand(reader, type, BASE_TYPE);
}

debug_list debug_elements(const debug_reader *reader, LLVMMetadataRef type) {
    return operands(reader, operand(reader, type, ELEMENTS));
}

debug_list debug_template_types(const debug_reader *reader, LLVMMetadataRef type) {
    const debug_list list = operands(reader, operand(reader, type, TEMPLATE_PARAMETERS));
    for (unsigned i = 0; i < list.count; i++)
        list.items[i] = operand(reader, list.items[i], TEMPLATE_PARAMETER_TYPE);
    return list;
}

debug_list debug_signature(const debug_reader *reader, LLVMMetadataRef function) {
    return operands(reader, operand(reader, operand(reader, function, FUNCTION_TYPE), BASE_TYPE));
}

int64_t debug_dimension(const debug_reader *reader, LLVMMetadataRef range) {
    LLVMValueRef wrapped = LLVMMetadataAsValue(reader->context, range);
    LLVMValueRef *values = JOB_NEW(reader->work, LLVMValueRef, LLVMGetMDNodeNumOperands(wrapped));
    LLVMGetMDNodeOperands(wrapped, values);
    const int64_t count = LLVMIsAConstantInt(values[0]) ? LLVMConstIntGetSExtValue(values[0]) : 0;
    return count > 0 ? count : 0;
}

LLVMMetadataRef debug_plain_type(const debug_reader *reader, LLVMMetadataRef type, bool *is_const) {
    for (;; type = debug_base_type(reader, type)) {
        const int tag = debug_tag(type);
        if (tag == DWARF_CONST && is_const)
            *is_const = true;
        if (tag != DWARF_CONST && tag != DWARF_VOLATILE && tag != DWARF_RESTRICT &&
            tag != DWARF_TYPEDEF)
            return type;
    }
}
