/* The attributes that give a kernel its place in the grid. */
#ifndef FOIL_FRONT_BUILTINS_H
#define FOIL_FRONT_BUILTINS_H

#include "emulator/compiler/front/tokens.h"
#include "emulator/compiler/front/types.h"

bool builtin_exists(const token *attribute);
/* The name of the first such attribute in a range, or NULL. */
token *builtin_attribute_in(token *first, const token *last);

/* Checks a built-in's type, and adds it to one of reflect.h's inputs. `scalar` may be NULL. */
void builtin_describe(const token_list *tokens, const token *attribute, const scalar_type *scalar,
                      int64_t components, json_t *input);

#endif
