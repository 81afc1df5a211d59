/* Refuses what Metal does and clang would not, where the tokens are enough to tell. */
#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/rewrite.h"

#define ANY_SPACE ADDRESS_SPACES " threadgroup_imageblock ray_data object_data"

static void check_word(const rewritten *source, const token *at) {
    const token_list *tokens = &source->tokens;
    const bool is_placement = token_is(at + 1, "(") && source->version >= 410;
    if (token_in(at, "double __int128 __int128_t __uint128_t _BitInt goto virtual try throw typeid "
                     "dynamic_cast thread_local register __global __local __private __generic "
                     "__constant __kernel") ||
        (token_is(at, "new") && !is_placement) ||
        (token_is(at, "delete") && !token_is(at - 1, "=")))
        diagnostics_fail(tokens, at, "'%s' is not supported in Metal",
                         token_text(tokens->work, at));
    if (token_is(at, "long") && token_is(at + 1, "long"))
        diagnostics_fail(tokens, at, "'long long' is not supported in Metal");
    if (token_is(at, "coherent") && token_is(at + 1, "(") && source->version < 320)
        diagnostics_fail(tokens, at, "'coherent' needs Metal 3.2 or later");
}

static void check_lambda(const rewritten *source, const token *at) {
    if (source->version < 320 && token_is(at, "[") && token_in(at - 1, "= ( , return") &&
        !syntax_opens_attributes(at) && token_in(at->partner + 1, "( {"))
        diagnostics_fail(&source->tokens, at, "lambdas need Metal 3.2 or later");
}

typedef struct {
    const rewritten *source;
    json_t *classes; /* a set of names */
} type_names;

static bool names_type(const type_names *names, const token *at) {
    return syntax_is_builtin_type(at) ||
           json_object_get(names->classes, token_text(names->source->tokens.work, at));
}

/* A typedef or a template parameter may bring its own address space, so those pass. */
static void check_pointer(const type_names *names, token *star) {
    token *at = star - 1;
    while (token_in(at, "const volatile"))
        at--;
    if (at->kind != TOKEN_WORD || token_in(at - 1, ". -> ::") || !names_type(names, at))
        return;
    while (
        token_in(at - 1, "const volatile unsigned signed long short struct class union static "
                         "constexpr inline typedef") ||
        (token_is(at - 1, ")") && token_in(at[-1].partner - 1, "coherent alignas __attribute__")))
        at = token_is(at - 1, ")") ? at[-1].partner - 1 : at - 1;
    const bool is_in_outermost_parentheses =
        star->enclosing && token_is(star->enclosing, "(") && !star->enclosing->enclosing;
    const bool may_be_product = !syntax_is_builtin_type(star - 1) &&
                                !token_in(at, "const struct") && !token_in(at - 1, "; { }") &&
                                star[2].kind != TOKEN_END && !token_in(star + 1, ") >") &&
                                !token_is(star + 2, "=") && !is_in_outermost_parentheses;
    if (!token_in(at - 1, ANY_SPACE) && !may_be_product)
        diagnostics_fail(&names->source->tokens, star,
                         "a %s needs an address space: device, constant, threadgroup or thread",
                         token_is(star, "*") ? "pointer" : "reference");
}

static void check_program_variable(const type_names *names, const declaration *item) {
    if (item->is_member || item->is_class || item->parameters || !item->name)
        return;
    bool has_known_type = false;
    for (token *at = item->first; at <= item->last && !token_is(at, "="); at = token_skip(at)) {
        if (token_in(at, "constant typedef using template enum struct class union namespace") ||
            syntax_opens_attributes(at))
            return;
        has_known_type |= at < item->name && names_type(names, at);
    }
    if (has_known_type)
        diagnostics_fail(&names->source->tokens, item->name,
                         "a program-scope variable must be in the constant address space");
}

static void check_function(const rewritten *source, const declaration *function) {
    if (function->is_member && rewrite_kernel_mark(function))
        diagnostics_fail(&source->tokens, function->first,
                         "a kernel cannot be a member of a class");
    if (!function->body)
        return;
    const bool is_ordinary = !rewrite_kernel_mark(function) && !function->template_parameters &&
                             !syntax_opens_attributes(function->first);
    for (token *at = function->body; at < function->last; at++) {
        if (is_ordinary && token_is(at, "threadgroup") && token_in(at - 1, "; { }") &&
            at[2].kind == TOKEN_WORD && token_in(at + 3, "[ ;") && syntax_is_builtin_type(at + 1))
            diagnostics_fail(&source->tokens, at, "only a kernel can have threadgroup variables");
        if (!token_is(at, "static") || at->enclosing != function->body)
            continue;
        token *next = at - token_in(at - 1, "const constexpr constant threadgroup");
        while (next->kind == TOKEN_WORD && !token_in(next, "const constexpr constant threadgroup"))
            next++;
        if (next->kind != TOKEN_WORD)
            diagnostics_fail(&source->tokens, at, "a variable in a function cannot be static");
    }
}

void rewrite_check(const rewritten *source) {
    job *work = source->tokens.work;
    const type_names names = {source, job_own_json(work, json_object())};
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *item = &source->declarations.items[i];
        if (item->is_class && item->name && token_in(item->first, "struct class union"))
            json_object_set_new(names.classes, token_text(work, item->name), json_true());
    }
    for (token *at = source->tokens.first; at < source->tokens.end; at++)
        if (at->kind == TOKEN_WORD)
            check_word(source, at);
        else if (token_in(at, "* &"))
            check_pointer(&names, at);
        else
            check_lambda(source, at);
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *item = &source->declarations.items[i];
        check_program_variable(&names, item);
        if (item->parameters)
            check_function(source, item);
    }
}
