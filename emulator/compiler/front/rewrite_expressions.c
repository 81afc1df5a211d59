/* Expressions that clang gets wrong when their operands are in different address spaces. */
#include "emulator/compiler/front/rewrite.h"

#include "emulator/compiler/front/string_list.h"

#include <string.h>

/* clang refuses `c ? p[i] : float4(0)` when `p` is in another address space. repair.c would mend
 * that, at the price of compiling twice. */
static void rewrite_conditional(job *work, token *colon) {
    if (!syntax_is_builtin_type(colon + 1) || !strchr("234", colon[1].text[colon[1].length - 1]) ||
        !token_is(colon + 2, "(") || !token_in(colon[2].partner + 1, "; , )"))
        return;
    token *first = colon - 1;
    while (first->kind == TOKEN_WORD || token_in(first, "] . ->"))
        first = (first->partner ? first->partner : first) - 1;
    if (token_is(first, "?") && token_is(colon - 1, "]")) {
        tokens_wrap(work, first + 1, colon - 1, "__foil_value");
        tokens_wrap(work, colon + 1, colon[2].partner, "__foil_value");
    }
}

static bool starts_operand(const token *at) {
    return token_in(at, "( * ::") ||
           (at->kind == TOKEN_WORD &&
            !token_in(at, "const volatile noexcept mutable constexpr asm __asm __asm__ "
                          "__attribute__ " ADDRESS_SPACES));
}

/* The name that the `typedef` or `using` at `key` declares, or NULL. */
static const token *alias_name(token *key, bool *is_reference) {
    token *end = key;
    while (end->kind != TOKEN_END && !token_is(end, ";"))
        end = token_skip(end);
    if (token_is(key, "using")) {
        *is_reference = token_in(end - 1, "& &&");
        return token_is(key + 2, "=") ? key + 1 : NULL;
    }
    *is_reference = token_in(end - 2, "& &&");
    return end[-1].kind == TOKEN_WORD ? end - 1 : NULL;
}

/* Scopes are not known here, so a name counts only if no alias gives it another kind of type. */
static string_list find_reference_aliases(const token_list *tokens) {
    job *work = tokens->work;
    string_list references = {0}, others = {0}, sure = {0};
    for (token *at = tokens->first; at < tokens->end; at++) {
        bool is_reference = false;
        const token *name = token_in(at, "typedef using") ? alias_name(at, &is_reference) : NULL;
        if (name)
            string_list_add(work, is_reference ? &references : &others, token_text(work, name),
                            NULL);
    }
    for (size_t i = 0; i < references.count; i++)
        if (!string_list_has(&others, references.items[i]) &&
            !string_list_has(&sure, references.items[i]))
            string_list_add(work, &sure, references.items[i], NULL);
    return sure;
}

static bool is_one_of(const token *at, const string_list *names) {
    for (size_t i = 0; i < names->count; i++)
        if (token_is(at, names->items[i]))
            return true;
    return false;
}

/* Whether all that `open` and `close` hold is one of the aliases, perhaps qualified. */
static bool holds_alias(token *open, const token *close, const string_list *aliases) {
    const token *name = open;
    token *at = open + 1;
    for (; aliases->count > 0 &&
           (at->kind == TOKEN_WORD || token_is(at, "::") || token_angle_end(at));
         at = token_skip(at))
        name = at->kind == TOKEN_WORD ? at : name;
    return at == close && is_one_of(name, aliases);
}

/* False after a function's name or an `if`, where brackets are no cast. */
static bool expects_operand(const token *before) {
    return before->kind == TOKEN_WORD
               ? token_in(before, "return else")
               : !token_is(before, "]") && (!token_is(before, ">") || before->spaced);
}

/* clang crashes on reading a scalar straight from a cast such as `(thread uint &)x`, but not on
 * taking its address. */
static void rewrite_c_cast(job *work, token *open, const string_list *aliases) {
    const token *close = open->partner;
    if (starts_operand(close + 1) &&
        ((token_is(close - 1, "&") && !token_is(open + 1, "&")) ||
         (expects_operand(open - 1) && holds_alias(open, close, aliases))))
        token_prepend(work, open, "*&");
}

static void rewrite_named_cast(job *work, token *at, const string_list *aliases) {
    token *close = token_angle_end(at + 1);
    if (close && token_is(close + 1, "(") &&
        (token_is(close - 1, "&") || holds_alias(at + 1, close, aliases))) {
        token_prepend(work, at, "(*&");
        token_append(work, close[1].partner, ")");
    }
}

void rewrite_expressions(rewritten *source) {
    job *work = source->tokens.work;
    const string_list aliases = find_reference_aliases(&source->tokens);
    for (token *at = source->tokens.first; at < source->tokens.end; at++)
        if (token_is(at, ":"))
            rewrite_conditional(work, at);
        else if (token_is(at, "("))
            rewrite_c_cast(work, at, &aliases);
        else if (token_in(at, "reinterpret_cast static_cast const_cast"))
            rewrite_named_cast(work, at, &aliases);
}
