/* The front end: a source's files become a unit that has been parsed and checked. */
#ifndef FOIL_COMPILER_PARSE_H
#define FOIL_COMPILER_PARSE_H

#include "emulator/compiler/clang/declarations.h"
#include "emulator/compiler/msl/sources.h"
#include "emulator/compiler/msl/tokens.h"

typedef struct {
    clang_unit *unit; /* closed when the job ends, unless it is taken from here */
    const clang_program *program;
    json_t *fp_regions;   /* see respell.h */
    size_t prefix_length; /* the tokens that were not parsed, but loaded */
    bool is_shared;       /* it has a prefix or conversions from earlier sources */
    bool has_asserts;     /* that were ignored */
    token_list tokens;
    json_t *broken_functions; /* of its `sources`, and like `tokens` only for their job */
} parsed_source;

/* `conversions` are those of conversions.h, and gains any more that the source needs. `may_share`
 * allows a prefix that it has in common with earlier sources (prefixes.h). */
parsed_source *parse_source(sources *all, json_t *conversions, bool may_share);

/* After clang has failed. Closes the unit, and returns only if it may help to parse again, with
 * nothing shared. */
void parse_give_up(job *work, parsed_source *source, json_t *conversions);

/* The source with its macros expanded, as `clang -E -dI` prints it. */
const char *parse_preprocess(sources *all);

#endif
