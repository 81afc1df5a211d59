/* Rewritten tokens become a precompiled header or bitcode, in the private directory. */
#ifndef FOIL_FRONT_COMPILE_H
#define FOIL_FRONT_COMPILE_H

#include "emulator/compiler/front/clang.h"
#include "emulator/compiler/front/diagnostics.h"

/* Compiles the tokens as they now print, from a file of that name, which tells a header's places
 * from a source's in clang's messages. `arguments` name the output. */
bool compile_as_file(token_list *tokens, const char *name, const string_list *arguments,
                     diagnostic_list *messages);

/* The same through a pipe, for a clang that starts before the tokens are ready. */
clang_process *compile_start(job *work, const string_list *arguments);
bool compile_finish(clang_process *clang, token_list *tokens, diagnostic_list *messages);

#endif
