/* Splits the preprocessor's output into tokens, and finds each one's column in its source. */
#ifndef FOIL_FRONT_LEXER_H
#define FOIL_FRONT_LEXER_H

#include "emulator/compiler/front/tokens.h"

/* Fails on unbalanced brackets. */
token_list tokens_read(job *work, sources *files, bytes text);

#endif
