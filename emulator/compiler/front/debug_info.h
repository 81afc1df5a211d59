/* The debug metadata that LLVM's C API has no getters for. Its layout depends on LLVM's version. */
#ifndef FOIL_FRONT_DEBUG_INFO_H
#define FOIL_FRONT_DEBUG_INFO_H

#include "emulator/compiler/front/job.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

enum {
    DWARF_ARRAY = 0x01,
    DWARF_ENUMERATION = 0x04,
    DWARF_MEMBER = 0x0d,
    DWARF_POINTER = 0x0f,
    DWARF_REFERENCE = 0x10,
    DWARF_TYPEDEF = 0x16,
    DWARF_INHERITANCE = 0x1c,
    DWARF_BASE = 0x24,
    DWARF_CONST = 0x26,
    DWARF_VOLATILE = 0x35,
    DWARF_RESTRICT = 0x37,
};

typedef struct {
    job *work;
    LLVMContextRef context;
} debug_reader;

typedef struct {
    LLVMMetadataRef *items;
    unsigned count;
} debug_list;

/* 0 for void. */
int debug_tag(LLVMMetadataRef type);

/* In MSL's words; empty if it has none. A function's has its namespaces too. */
const char *debug_type_name(const debug_reader *reader, LLVMMetadataRef type);
const char *debug_function_name(const debug_reader *reader, LLVMMetadataRef function);

bool debug_is_in(const debug_reader *reader, LLVMMetadataRef type, const char *namespace);

LLVMMetadataRef debug_base_type(const debug_reader *reader, LLVMMetadataRef type);
debug_list debug_elements(const debug_reader *reader, LLVMMetadataRef type);
debug_list debug_template_types(const debug_reader *reader, LLVMMetadataRef type);

/* The result's type, then each parameter's. */
debug_list debug_signature(const debug_reader *reader, LLVMMetadataRef function);

/* The length of one of an array's elements, which are its dimensions. */
int64_t debug_dimension(const debug_reader *reader, LLVMMetadataRef range);

/* Looks through typedefs and qualifiers. `is_const` may be NULL. */
LLVMMetadataRef debug_plain_type(const debug_reader *reader, LLVMMetadataRef type, bool *is_const);

#endif
