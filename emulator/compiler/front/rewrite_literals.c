/* Gives numbers and strings their MSL types. */
#include "emulator/compiler/front/rewrite.h"

#include <string.h>

static void respell_number(const rewritten *source, token *at) {
    job *work = source->tokens.work;
    const char *text = token_text(work, at);
    const bool is_hex = text[0] == '0' && (text[1] | 0x20) == 'x';
    if (!strpbrk(text, is_hex ? "pP" : ".eE")) {
        /* In OpenCL, long long has 128 bits. */
        const char *doubled = strcasestr(text, "ll");
        if (doubled)
            at->replacement = JOB_FORMAT(work, "%.*s%s", (int)(doubled - text), text, doubled + 1);
        return;
    }
    int length = at->length;
    while (length > 0 && !strchr("0123456789.", text[length - 1]))
        length--;
    const char *suffix = text + length;
    if (!*suffix)
        at->replacement = JOB_FORMAT(work, "%sf", text);
    else if (text_equal_any_case(suffix, "bf") && (source->version >= 310 || at->system))
        at->replacement = JOB_FORMAT(work, "((__bf16)%.*sf)", length, text);
    else if (text_equal_any_case(suffix, "l"))
        at->replacement = JOB_FORMAT(work, "%.*s%s", length, text, at->system ? "" : "f");
}

/* Attributes, built-ins and the like want the literal itself. */
static bool is_for_the_compiler(const token *first) {
    for (const token *open = first->enclosing; open && !token_is(open, "{"); open = open->enclosing)
        if (syntax_opens_attributes(open) ||
            token_in(open - 1, "static_assert asm __asm __asm__ __attribute__ volatile") ||
            (open[-1].kind == TOKEN_WORD && text_starts_with(open[-1].text, "__builtin")))
            return true;
    return token_in(first - 1, "extern operator");
}

/* Whether the literal may fill an array of characters, and not stand for a pointer. */
static bool may_fill_array(const token *first) {
    const token *at = first;
    while (at->enclosing && token_is(at->enclosing, "{") && token_in(at - 1, "{ ,"))
        at = at->enclosing;
    const token *before = at - 1 - token_is(at - 1, "=");
    if (!token_is(before, "]"))
        return at != first;
    while (token_is(before, "]"))
        before = before->partner - 1;
    if (before->kind != TOKEN_WORD || (before[-1].kind != TOKEN_WORD && !token_is(before - 1, ",")))
        return false;
    do
        before--;
    while (token_in(before, "const volatile " ADDRESS_SPACES));
    return !token_is(before, "*");
}

/* clang keeps strings in a space that is not the one that `constant` becomes. Returns the last of
 * the literals that join the one at `first`. */
static token *respell_string(job *work, token *first) {
    token *last = first;
    while (last[1].kind == TOKEN_STRING)
        last++;
    if (last->text[last->length - 1] == '"' && (last[1].kind != TOKEN_WORD || last[1].spaced) &&
        !is_for_the_compiler(first) && !may_fill_array(first))
        last->replacement = JOB_FORMAT(work, "%s__foil_string", token_text(work, last));
    return last;
}

void rewrite_literals(rewritten *source) {
    job *work = source->tokens.work;
    for (token *at = source->tokens.first; at < source->tokens.end; at++)
        if (at->kind == TOKEN_NUMBER)
            respell_number(source, at);
        else if (at->kind == TOKEN_STRING && source->tokens.files)
            at = respell_string(work, at);
        else if (token_in(at, "__func__ __FUNCTION__ __PRETTY_FUNCTION__"))
            tokens_wrap(work, at, at, "__foil_in_constant");
}
