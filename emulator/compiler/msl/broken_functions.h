/* The functions of a stored source that have errors. Each is refused on its own. */
#ifndef FOIL_COMPILER_BROKEN_FUNCTIONS_H
#define FOIL_COMPILER_BROKEN_FUNCTIONS_H

#include "emulator/compiler/msl/tokens.h"

/* `broken` is a JSON object that starts empty. This adds the functions that the tokens' unit has
 * failed for. False if there is no new one, so the failure stands. */
bool broken_functions_learn(json_t *broken, const token_list *tokens);

void broken_functions_apply(const token_list *tokens, const json_t *broken);

#endif
