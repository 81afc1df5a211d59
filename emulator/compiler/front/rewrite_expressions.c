/* Expressions that clang gets wrong when their operands are in different address spaces. */
#include "emulator/compiler/front/rewrite.h"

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

/* clang crashes on reading a scalar straight from a cast such as `(thread uint &)x`, but not on
 * taking its address. */
static void rewrite_reference_cast(job *work, token *at) {
    if (token_is(at, "(")) {
        if (token_is(at->partner - 1, "&") && !token_is(at + 1, "&") &&
            starts_operand(at->partner + 1))
            token_prepend(work, at, "*&");
        return;
    }
    token *close = token_angle_end(at + 1);
    if (close && token_is(close + 1, "(") && token_is(close - 1, "&")) {
        token_prepend(work, at, "(*&");
        token_append(work, close[1].partner, ")");
    }
}

void rewrite_expressions(rewritten *source) {
    for (token *at = source->tokens.first; at < source->tokens.end; at++)
        if (token_is(at, ":"))
            rewrite_conditional(source->tokens.work, at);
        else if (token_in(at, "( reinterpret_cast static_cast const_cast"))
            rewrite_reference_cast(source->tokens.work, at);
}
