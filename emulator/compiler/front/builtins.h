/* The attributes that give a kernel its place in the grid. */
#ifndef FOIL_FRONT_BUILTINS_H
#define FOIL_FRONT_BUILTINS_H

#include "emulator/compiler/front/tokens.h"

typedef struct {
    const char *name;
    int max_components;
} builtin;

/* NULL if the attribute is no such thing. */
const builtin *builtin_find(const token *attribute);

#endif
