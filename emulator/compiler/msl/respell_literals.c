/* Gives numbers and strings their MSL types. */
#include "emulator/compiler/msl/respell.h"

#include <math.h>
#include <string.h>

/* clang has no literals of these types, and going through float would round twice. */
static const char *narrow_literal(job *work, const char *digits, bool is_bfloat) {
    const float value = clang_round_literal(digits, is_bfloat);
    const char *type = is_bfloat ? "__bf16" : "half";
    if (isnan(value))
        return NULL;
    return isinf(value) ? JOB_FORMAT(work, "((%s)__builtin_inff())", type)
                        : JOB_FORMAT(work, "((%s)%af)", type, value);
}

static void respell_number(const token_list *tokens, token *at) {
    job *work = tokens->work;
    const char *text = token_text(work, at);
    const bool is_hex = text[0] == '0' && (text[1] | 0x20) == 'x';
    if (!strpbrk(text, is_hex ? "pP" : ".eE")) {
        const char *doubled = strcasestr(text, "ll"); /* Metal has no long long */
        if (doubled)
            at->replacement = JOB_FORMAT(work, "%.*s%s", (int)(doubled - text), text, doubled + 1);
        return;
    }
    int length = at->length;
    while (length > 0 && !strchr("0123456789.", text[length - 1]))
        length--;
    const char *digits = JOB_FORMAT(work, "%.*s", length, text);
    const char *suffix = text + length;
    if (!*suffix)
        at->replacement = JOB_FORMAT(work, "%sf", text);
    else if (text_equal_any_case(suffix, "h"))
        at->replacement = narrow_literal(work, digits, false);
    else if (text_equal_any_case(suffix, "bf") && respell_has_bfloat(tokens))
        at->replacement = narrow_literal(work, digits, true);
    else if (text_equal_any_case(suffix, "l")) /* the standard library's way to a double */
        at->replacement = JOB_FORMAT(work, "%s%s", digits, tokens->is_library ? "" : "f");
}

/* Attributes, built-ins and the like want the literal itself. */
static bool is_for_the_compiler(const token *first) {
    for (const token *open = first->enclosing; open && !token_is(open, "{"); open = open->enclosing)
        if (token_opens_attributes(open) ||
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

/* A string is in `constant` (MSL 2.1), where clang has it in no address space. Returns the last of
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

void respell_literals(const token_list *tokens) {
    job *work = tokens->work;
    for (token *at = tokens->first; at < tokens->end; at++)
        if (at->kind == TOKEN_NUMBER)
            respell_number(tokens, at);
        else if (at->kind == TOKEN_STRING && !tokens->is_library)
            at = respell_string(work, at);
        else if (token_in(at, "__func__ __FUNCTION__ __PRETTY_FUNCTION__"))
            tokens_wrap(work, at, at, "__foil_in_constant");
}
