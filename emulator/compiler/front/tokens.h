/* Preprocessed source as tokens. A rewrite never adds or removes one: it changes how they print. */
#ifndef FOIL_FRONT_TOKENS_H
#define FOIL_FRONT_TOKENS_H

#include "emulator/compiler/front/sources.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING, /* or a character */
    TOKEN_SYMBOL, /* `>` is always alone, because it may close a template */
    TOKEN_PRAGMA, /* the whole line */
} token_kind;

typedef struct token token;
struct token {
    const char *text; /* not NUL-terminated */
    int length;
    token_kind kind;
    const char *file;
    int line, column; /* in the user's file; a macro's tokens are where its name is */
    bool spaced;      /* something separates it from the token before */
    bool system;      /* from the standard library */
    bool hidden;      /* it prints as nothing, and neither do `before` and `after` */
    bool repaired;    /* an error here has had its one repair */
    token *partner;   /* of a bracket */
    token *enclosing; /* the opening bracket around it, or NULL */
    const char *before, *replacement, *after;
    size_t offset; /* in the latest printed text */
};

typedef struct {
    token *first, *last;
} token_range;

/* There are TOKEN_END tokens on both sides, so that looking at a neighbour is always safe. */
typedef struct {
    job *work;
    sources *files; /* NULL for the standard library */
    token *first, *end;
} token_list;

enum { TOKENS_MAX_COLUMN = 400 }; /* later ones are not kept */

/* The text for clang, which keeps every token's file, line and column. */
bytes tokens_print(token_list *list);

/* The token that the latest printed text has at an offset. */
token *tokens_at(const token_list *list, size_t offset);

bool token_is(const token *at, const char *text);
bool token_same(const token *a, const token *b);
/* `choices` are separated by single spaces. */
bool token_in(const token *at, const char *choices);

/* A token's own text, and the rewritten text of a range that includes both ends. */
const char *token_text(job *work, const token *at);
const char *tokens_spell(job *work, const token *first, const token *last);

void tokens_hide(token *first, token *last);
/* Each call wraps what earlier ones added. */
void token_prepend(job *work, token *at, const char *text);
void token_append(job *work, token *at, const char *text);

void tokens_wrap(job *work, token *first, token *last, const char *function);

/* The `>` of the `<` at `open`. NULL where it cannot be a template's. */
token *token_angle_end(token *open);

/* The token after `at`, or after the brackets or template arguments that it opens. */
token *token_skip(token *at);

#endif
