/* What the checks need to know of the source, and unoptimised bitcode does not say. The importer
 * reads it as metadata. */
#ifndef FOIL_COMPILER_CLANG_ANNOTATE_H
#define FOIL_COMPILER_CLANG_ANNOTATE_H

/* On the stack slot of a variable in an inner block: the lines and columns of that block's braces,
 * as four 32-bit integers. */
#define CLANG_SCOPE_METADATA "foil.scope"

/* On the copy that assigns a class, if some of its bytes need hold no value: a string with a letter
 * for each byte, which is CLANG_DATA_BYTE for those that must. */
#define CLANG_LAYOUT_METADATA "foil.layout"
enum { CLANG_DATA_BYTE = 'x' };

#ifdef __cplusplus
namespace clang {
class CodeGenerator;
class FunctionDecl;
} // namespace clang

namespace foil {
/* Call once the function's code has been generated. */
void annotate(clang::CodeGenerator &generator, const clang::FunctionDecl *function);
} // namespace foil
#endif

#endif
