/* Programs that generate kernels start each source with the same declarations: MLX has a preamble,
 * and Foil's arrays have their headers. The second time that a process sees such a prefix it
 * precompiles it, and from then on only the rest of a source is parsed.
 *
 * A prefix is known by its tokens, after the preprocessor and the respelling, and by their places.
 * So it does not matter how a source came by them, and no file needs to be watched. */
#ifndef FOIL_COMPILER_PREFIXES_H
#define FOIL_COMPILER_PREFIXES_H

#include "emulator/compiler/clang/declarations.h"
#include "emulator/compiler/msl/sources.h"
#include "emulator/compiler/msl/tokens.h"
#include "support/hash.h"

/* A name for the source's first `length` tokens. */
typedef struct {
    size_t length;
    hash128 plain; /* of the tokens alone */
    hash128 hash;  /* of the conversions among them too */
} prefix_key;

/* One for each place where a top-level declaration may end, in order. */
typedef struct {
    prefix_key *items;
    size_t count;
} prefix_keys;

/* The tokens are respelled, but have no conversions yet. If `adopts`, `conversions` gains those
 * that the same tokens needed in an earlier source. */
prefix_keys prefixes_keys(const sources *all, const token_list *tokens, json_t *conversions,
                          bool adopts);

/* Remembers which of them were seen to be possible prefixes, and the conversions in them. */
void prefixes_note(prefix_keys keys, const clang_program *program, json_t *conversions);

/* The length of one that was seen before and would save much parsing, or 0. */
size_t prefixes_worth_keeping(prefix_keys keys);

/* Copies it. NULL data says not to try this one again. */
void prefixes_keep(prefix_keys keys, size_t length, bytes precompiled);

/* Gives the unit the longest one that is kept, and returns its length, or 0. */
size_t prefixes_load(prefix_keys keys, clang_unit *unit);

#endif
