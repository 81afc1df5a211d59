/* Turns MSL's tokens into C++ for OpenCL. Each step has a file of its own. */
#ifndef FOIL_FRONT_REWRITE_H
#define FOIL_FRONT_REWRITE_H

#include "emulator/compiler/front/syntax.h"

/* How facts get through clang. Where a name ends in a number, that is a token's index.
 *
 * - A kernel has the annotation KERNEL_NOTE + its declaration's number, and maybe NAME_NOTE + name.
 * - A function's body starts with a variable for each attribute that has an argument,
 *   FACT_PREFIX + the attribute, and with PARAMETERS_FACT, which holds its declaration's number.
 *   That covers its prototypes' attributes. A struct's and an explicit instantiation's are globals.
 * - A function constant or program-scope built-in is the extern symbol INPUT_PREFIX + its
 *   attribute, and the array FACT_PREFIX + the attribute holds its index, scalar type and lanes.
 */
#define KERNEL_NOTE "kernel="
#define NAME_NOTE "name="
#define FACT_PREFIX "__foil_fact_"
#define PARAMETERS_FACT "__foil_parameters"
#define INPUT_PREFIX "__foil_input_"

#define THREAD_LIMITS "max_total_threads_per_threadgroup required_threads_per_threadgroup"

typedef struct {
    const token *name;
    const token *attribute;
} program_input;

typedef struct {
    token_list tokens;
    declaration_list declarations;
    int version;
    program_input *inputs;
    size_t input_count;
    json_t *fp_regions; /* [{"file", "first", "last", "contract"}] */
} rewritten;

rewritten rewrite(token_list tokens, int version);

/* The steps, in order. */
void rewrite_check(const rewritten *source);
void rewrite_words(rewritten *source);
void rewrite_literals(rewritten *source);
void rewrite_swizzles(rewritten *source);
void rewrite_templates(rewritten *source);
void rewrite_expressions(rewritten *source);
void rewrite_array_parameters(rewritten *source);
void rewrite_pragmas(rewritten *source);
void rewrite_attributes(rewritten *source);
void rewrite_threadgroup_variables(rewritten *source);

/* Makes the member name at `name` a swizzle. False if it cannot be one, or already is. */
bool rewrite_swizzle(job *work, token *name);

/* The `kernel` or `[[kernel]]` of a declaration, or NULL. */
token *rewrite_kernel_mark(const declaration *function);

#endif
