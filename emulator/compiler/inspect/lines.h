/* Which lines of the user's source a function's instructions stand for. Coverage and watches must
 * agree on that. */
#ifndef FOIL_INSPECT_LINES_H
#define FOIL_INSPECT_LINES_H

#include "support/table.h"

#include <llvm-c/Core.h>

typedef struct {
    const char *file; /* LLVM's, so one name has one address; not NUL-terminated */
    unsigned file_length;
    int line; /* 0 for none */
} source_line;

typedef struct {
    const char *stdlib_directory;
    table busy; /* the lines that have more than jumps */
} function_lines;

/* The function's body must be loaded. */
function_lines lines_survey(arena *memory, LLVMValueRef function, const char *stdlib_directory);

/* Where a function is declared, or none for one that is not the user's. */
source_line lines_of_function(LLVMValueRef function, const char *stdlib_directory);

source_line lines_of_instruction(const function_lines *lines, LLVMValueRef instruction);

static inline bool lines_are_same(source_line a, source_line b) {
    return a.line == b.line && a.file == b.file;
}

/* Whether clang made the block for a part of `?:`, `&&` or `||`. */
bool lines_is_within_expression(LLVMBasicBlockRef block);

#endif
