/* clang gives every instruction a line, but two sorts would mislead. A jump that only joins blocks
 * takes whichever line came last, perhaps of a statement that the thread skipped. So a jump stands
 * for its line only if the line has nothing else, as with `break;`. And the loops that construct an
 * array's elements are none of the source's. */
#include "emulator/compiler/inspect/lines.h"

#include "support/text.h"

#include <string.h>

static source_line line_of(LLVMValueRef value, const char *stdlib_directory) {
    source_line place = {.line = (int)LLVMGetDebugLocLine(value)};
    place.file = LLVMGetDebugLocFilename(value, &place.file_length);
    const size_t length = strlen(stdlib_directory);
    const bool is_library =
        place.file_length == 0 ||
        (place.file_length >= length && memcmp(place.file, stdlib_directory, length) == 0);
    return is_library || place.line <= 0 ? (source_line){0} : place;
}

source_line lines_of_function(LLVMValueRef function, const char *stdlib_directory) {
    return line_of(function, stdlib_directory);
}

static bool is_named_like(LLVMBasicBlockRef block, const char *const *prefixes) {
    while (*prefixes && !text_starts_with(LLVMGetBasicBlockName(block), *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

bool lines_is_within_expression(LLVMBasicBlockRef block) {
    return is_named_like(block, (const char *const[]){"cond.", "land.", "lor.", NULL});
}

static bool is_jump(LLVMValueRef instruction) {
    return LLVMIsABranchInst(instruction) && !LLVMIsConditional(instruction);
}

static bool is_clangs_own(LLVMValueRef instruction) {
    static const char *const loops[] = {"arrayinit.body", "arrayctor.loop", "arraydestroy.body",
                                        NULL};
    return LLVMIsADbgInfoIntrinsic(instruction) ||
           is_named_like(LLVMGetInstructionParent(instruction), loops);
}

function_lines lines_survey(arena *memory, LLVMValueRef function, const char *stdlib_directory) {
    function_lines lines = {.stdlib_directory = stdlib_directory};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
             at = LLVMGetNextInstruction(at)) {
            const source_line place =
                is_jump(at) ? (source_line){0} : lines_of_instruction(&lines, at);
            if (place.line)
                *table_number_slot(memory, &lines.busy, (uintptr_t)place.file,
                                   (uint64_t)place.line) = true;
        }
    }
    return lines;
}

source_line lines_of_instruction(const function_lines *lines, LLVMValueRef instruction) {
    const source_line place = line_of(instruction, lines->stdlib_directory);
    const bool is_stray =
        is_jump(instruction) &&
        table_get_number(&lines->busy, (uintptr_t)place.file, (uint64_t)place.line);
    return is_stray || is_clangs_own(instruction) ? (source_line){0} : place;
}
