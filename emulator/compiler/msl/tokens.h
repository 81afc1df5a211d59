/* Preprocessed source as tokens. A respelling never adds or removes one: it changes what the parser
 * is given in its place. */
#ifndef FOIL_COMPILER_TOKENS_H
#define FOIL_COMPILER_TOKENS_H

#include "emulator/compiler/base/job.h"
#include "emulator/compiler/clang/bridge.h"

typedef struct token token;
struct token {
    const char *text; /* not NUL-terminated */
    int length;
    token_kind kind;
    clang_location location;
    bool spaced;      /* something separates it from the token before */
    bool hidden;      /* the parser gets nothing, not even `before` and `after` */
    token *partner;   /* of a bracket */
    token *enclosing; /* the opening bracket around it, or NULL */
    const char *before, *replacement, *after;
};

/* There are TOKEN_END tokens on both sides, so that looking at a neighbour is always safe. */
typedef struct {
    job *work;
    clang_unit *unit;
    int version;
    bool is_library; /* the standard library */
    token *first, *end;
} token_list;

/* Preprocesses the unit, and pairs the brackets. `first` is NULL if clang has found an error. */
token_list tokens_read(job *work, clang_unit *unit, int version, bool is_library);

/* Gives the parser the tokens from `first` up to `end`, as they now are. */
void tokens_feed(const token_list *list, const token *first, const token *end);

bool token_is(const token *at, const char *text);
/* `choices` are separated by single spaces. */
bool token_in(const token *at, const char *choices);

/* True at the first `[` of `[[...]]`. */
bool token_opens_attributes(const token *at);

/* A token's own text, and the respelled text of a range that includes both ends. */
const char *token_text(job *work, const token *at);
const char *tokens_spell(job *work, const token *first, const token *last);

void tokens_hide(token *first, token *last);
/* Each call wraps what earlier ones added. */
void token_prepend(job *work, token *at, const char *text);
void token_append(job *work, token *at, const char *text);
void tokens_wrap(job *work, token *first, token *last, const char *function);

/* The token after `at`, or after the brackets that it opens. */
token *token_skip(token *at);

#endif
