#include "emulator/compiler/front/rewrite.h"

rewritten rewrite(token_list tokens, int version) {
    rewritten source = {.tokens = tokens,
                        .declarations = syntax_declarations(&tokens),
                        .version = version,
                        .fp_regions = job_own_json(tokens.work, json_array())};
    if (tokens.files)
        rewrite_check(&source);
    rewrite_words(&source);
    rewrite_literals(&source);
    rewrite_swizzles(&source);
    if (tokens.files) { /* the standard library is written with clang's deduction in mind */
        rewrite_templates(&source);
        rewrite_expressions(&source);
        rewrite_array_parameters(&source);
    }
    rewrite_pragmas(&source);
    rewrite_attributes(&source);
    rewrite_threadgroup_variables(&source);
    return source;
}
