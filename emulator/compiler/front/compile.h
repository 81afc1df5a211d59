/* Rewritten tokens become bitcode, on top of the precompiled standard library. */
#ifndef FOIL_FRONT_COMPILE_H
#define FOIL_FRONT_COMPILE_H

#include "emulator/compiler/front/diagnostics.h"

/* Compiles the tokens as they now print, in the private directory. `arguments` name the output. */
bool compile_tokens(token_list *tokens, const char *name, const string_list *arguments,
                    diagnostic_list *messages);

#endif
