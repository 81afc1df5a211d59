/* The front end: a source's files become a unit that has been parsed and checked. */
#ifndef FOIL_COMPILER_PARSE_H
#define FOIL_COMPILER_PARSE_H

#include "emulator/compiler/clang/declarations.h"
#include "emulator/compiler/msl/sources.h"

typedef struct {
    clang_unit *unit; /* closed when the job ends, unless it is taken from here */
    const clang_program *program;
    json_t *fp_regions; /* see respell.h */
} parsed_source;

/* `conversions` are those of conversions.h, and gains any more that the source needs. */
parsed_source *parse_source(sources *all, json_t *conversions);

/* After clang has failed. Closes the unit, and returns only if parsing again would help. */
void parse_give_up(job *work, clang_unit **unit, json_t *conversions);

/* The source with its macros expanded, as `clang -E -dI` prints it. */
const char *parse_preprocess(sources *all);

#endif
