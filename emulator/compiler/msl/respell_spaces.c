/* Address spaces become attributes (clang/spaces.def), and `thread` becomes nothing. */
#include "emulator/compiler/clang/declarations.h"
#include "emulator/compiler/msl/respell.h"

typedef struct {
    const char *word, *on_type, *on_method;
} address_space;

static const address_space spaces[] = {
#define SPACE(NAME, word, attribute, clang_name)                                                   \
    {word,                                                                                         \
     CLANG_##NAME == CLANG_CONSTANT ? "__attribute__((" attribute ")) const"                       \
                                    : "__attribute__((" attribute "))",                            \
     "__attribute__((" CLANG_METHOD_IN word "))"},
#include "emulator/compiler/clang/spaces.def"
};

/* The `)` of the parameters, if the qualifier at `at` follows a method's. */
static token *qualified_parameters(token *at) {
    token *before = at - 1, *after = at + 1;
    while (token_in(before, "const volatile"))
        before--;
    while (token_in(after, "const volatile & &&"))
        after++;
    return token_is(before, ")") &&
                   !token_in(before->partner - 1, "decltype __attribute__ alignas coherent") &&
                   token_in(after, "{ ; : = -> noexcept __attribute__ [")
               ? before
               : NULL;
}

/* An attribute goes after the other qualifiers, or with a trailing return type, before `auto`. */
static void respell_method(job *work, token *at, token *close, const address_space *space) {
    token *last = at;
    while (token_in(last + 1, "const volatile & && noexcept") || token_is(last + 1, "("))
        last = token_skip(last + 1) - 1;
    token *body = last + 1;
    while (body->kind != TOKEN_END && !token_in(body, "{ ; = : }"))
        body = token_skip(body);
    if (token_is(body, "{")) {
        token_append(work, body,
                     "typedef int __foil_first __attribute__((" CLANG_BODY_BEGINS "));");
        token_prepend(work, body->partner,
                      "typedef int __foil_last __attribute__((" CLANG_BODY_ENDS "));");
    }
    if (token_is(last + 1, "->"))
        for (last = close->partner; last->kind != TOKEN_END && !token_is(last, "auto");)
            last--;
    at->replacement = "";
    token_append(work, last, space->on_method);
}

/* Marks the words around it, and the token after them. A pointee starts at one of these, or else
 * its `*` is one. */
static void mark_thread(const token_list *tokens, token *at) {
    while (at[-1].kind == TOKEN_WORD)
        at--;
    for (;; at = token_skip(at)) {
        if (at->kind != TOKEN_END)
            clang_mark_thread(tokens->unit, (size_t)(at - tokens->first));
        if (at->kind != TOKEN_WORD && !token_is(at, "::") &&
            !(token_is(at, "(") && token_in(at - 1, "__attribute__ alignas")))
            return;
    }
}

static void respell_space(job *work, token *at, const address_space *space) {
    token *close = qualified_parameters(at);
    if (close)
        respell_method(work, at, close, space);
    else
        at->replacement = space->on_type;
}

void respell_spaces(const token_list *tokens) {
    for (token *at = tokens->first; at < tokens->end; at++) {
        if (at->kind != TOKEN_WORD)
            continue;
        if (token_is(at, "thread")) {
            at->replacement = "";
            mark_thread(tokens, at);
        }
        for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++)
            if (token_is(at, spaces[i].word))
                respell_space(tokens->work, at, &spaces[i]);
    }
}
