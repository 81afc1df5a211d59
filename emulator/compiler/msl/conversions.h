/* The conversions that a source has been found to need spelled out, as a JSON array. */
#ifndef FOIL_COMPILER_CONVERSIONS_H
#define FOIL_COMPILER_CONVERSIONS_H

#include "emulator/compiler/msl/tokens.h"

/* Adds those that a unit has failed for. False if there is no new one, so the failure stands. */
bool conversions_learn(json_t *conversions, const clang_unit *unit);

/* Adds those of `more`, which may be NULL, that it lacks. */
void conversions_add(json_t *conversions, const json_t *more);

/* A new list, of those at the tokens from `first` up to `end`. */
json_t *conversions_between(const json_t *conversions, size_t first, size_t end);

void conversions_apply(const token_list *tokens, const json_t *conversions);

#endif
