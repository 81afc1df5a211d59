/* As much of C++'s grammar as can be read from tokens, without knowing which names are types. */
#ifndef FOIL_FRONT_SYNTAX_H
#define FOIL_FRONT_SYNTAX_H

#include "emulator/compiler/front/tokens.h"

#define SHARED_SPACES "device constant threadgroup"
#define ADDRESS_SPACES SHARED_SPACES " thread"

typedef struct {
    token *first, *last;
    token *name;                /* may be NULL */
    token *parameters;          /* a function's `(` */
    token *body;                /* a function's or a class's `{` */
    token *template_parameters; /* the `<` after a leading `template` */
    bool is_class, is_member;
} declaration;

typedef struct {
    declaration *items;
    size_t count;
} declaration_list;

/* Those at namespace scope and in classes there, in order. */
declaration_list syntax_declarations(const token_list *list);

/* The `{` of the class whose definition starts at `key`, in any scope. NULL if none does. */
token *syntax_class_body(token *key);

/* The last token before any body. */
token *syntax_head_end(const declaration *item);

bool syntax_is_instantiation(const declaration *item);
bool syntax_is_prototype(const declaration *item);

/* The last token of the comma-separated item that starts at `first`. */
token *syntax_item_end(token *first, const token *close);

/* True at the first `[` of `[[...]]`. */
bool syntax_opens_attributes(const token *at);

/* Steps through the attribute names from `first` to `last`, outside any other brackets. Start
 * with NULL; NULL ends. */
token *syntax_next_attribute(token *first, const token *last, token *previous);
token *syntax_find_attribute(token *first, const token *last, const char *names);

/* Whether a word is one of MSL's scalar, vector or matrix types, or void. */
bool syntax_is_builtin_type(const token *at);

#endif
