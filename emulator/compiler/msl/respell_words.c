/* Keywords that Metal has and C++ lacks, and those that Metal leaves out (MSL 1.5.4). */
#include "emulator/compiler/msl/messages.h"
#include "emulator/compiler/msl/respell.h"

static void check_word(const token_list *tokens, const token *at) {
    job *work = tokens->work;
    const bool is_placement = token_is(at + 1, "(") && tokens->version >= 410;
    if (token_in(at, "double __int128 __int128_t __uint128_t _BitInt goto virtual try throw typeid "
                     "dynamic_cast thread_local register") ||
        (token_is(at, "new") && !is_placement) ||
        (token_is(at, "delete") && !token_is(at - 1, "=")))
        messages_fail_at(work, tokens->unit, at->location, "'%s' is not supported in Metal",
                         token_text(work, at));
    if (token_is(at, "long") && token_is(at + 1, "long"))
        messages_fail_at(work, tokens->unit, at->location, "'long long' is not supported in Metal");
    if (token_is(at, "coherent") && token_is(at + 1, "(") && tokens->version < 320)
        messages_fail_at(work, tokens->unit, at->location, "'coherent' needs Metal 3.2 or later");
}

/* In Metal these are names, also of namespace metal. To clang they are keywords. */
static void respell_scalar(token *at, const char *spelling) {
    at->replacement = spelling;
    if (token_is(at - 1, "::") && token_is(at - 2, "metal"))
        tokens_hide(at - 2 - token_is(at - 3, "::"), at - 1);
    if (token_is(at - 3, "using") && at[-1].hidden)
        tokens_hide(at - 3, at);
}

void respell_words(const token_list *tokens) {
    for (token *at = tokens->first; at < tokens->end; at++) {
        if (at->kind != TOKEN_WORD)
            continue;
        if (!tokens->is_library)
            check_word(tokens, at);
        /* All memory is coherent here. */
        if (token_is(at, "coherent") && token_is(at + 1, "("))
            tokens_hide(at, at[1].partner);
        else if (token_is(at, "coherent") && token_in(at + 1, "device const volatile"))
            at->hidden = true;
        else if (token_is(at, "half"))
            respell_scalar(at, NULL);
        else if (token_is(at, "bfloat") && respell_has_bfloat(tokens))
            respell_scalar(at, "__bf16");
    }
}
