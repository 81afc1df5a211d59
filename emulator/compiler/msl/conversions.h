/* The conversions that a source has been found to need spelled out, as a JSON array. */
#ifndef FOIL_COMPILER_CONVERSIONS_H
#define FOIL_COMPILER_CONVERSIONS_H

#include "emulator/compiler/msl/tokens.h"

/* Adds those that a unit has failed for. False if there is no new one, so the failure stands. */
bool conversions_learn(json_t *conversions, const clang_unit *unit);

void conversions_apply(const token_list *tokens, const json_t *conversions);

#endif
