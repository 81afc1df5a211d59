/* <metal_stdlib>, precompiled once for each language version and choice of math functions. */
#ifndef FOIL_COMPILER_STANDARD_LIBRARY_H
#define FOIL_COMPILER_STANDARD_LIBRARY_H

#include "emulator/compiler/msl/sources.h"

/* The preprocessor's options that a source and its standard library share. */
string_list standard_library_arguments(const sources *all);

/* It lasts as long as the process. */
clang_file standard_library_get(const sources *all);

#endif
