/* To clang, a local variable is a `__private float`, and that is what `T &` deduces and decltype
 * gives. In MSL both are plain `float`. */
#include "emulator/compiler/front/rewrite.h"

/* Whether the template parameter at `at` is the whole of what a reference refers to, in no address
 * space or in thread. `first` starts the function's parameter. */
static bool is_referent(const token *first, const token *at) {
    for (const token *before = first; before < at; before++)
        if (!token_in(before, "const volatile thread"))
            return false;
    do
        at++;
    while (token_in(at, "const volatile thread"));
    at += token_is(at, "(");
    return token_is(at, "&") && !token_is(at + 1, "...");
}

static token *find_use(token *first, const token *last, const token *name) {
    for (token *at = first; at <= last; at++)
        if (token_same(at, name) && !token_in(at - 1, ". -> ::"))
            return at;
    return NULL;
}

/* A guess at whether a function parameter that names a template parameter also deduces it. */
static bool can_deduce(const token *first, const token *last) {
    for (const token *at = first; at <= last; at++) {
        const bool is_alias = token_is(at + 1, "<") && at->length > 2 &&
                              at->text[at->length - 2] == '_' && at->text[at->length - 1] == 't';
        if (is_alias || token_in(at, "typename decltype sizeof ="))
            return false;
    }
    return true;
}

/* One reference at most deduces the parameter, under another name. Every other use is plain. */
static void rewrite_type_parameter(job *work, const declaration *function, token *name) {
    const token *close = function->parameters->partner;
    token *first_referent = NULL;
    bool is_deduced_elsewhere = false;
    const char *plain = JOB_FORMAT(work, "__foil_plain<%s>", tokens_spell(work, name, name));
    for (token *first = function->parameters + 1, *last; first < close; first = last + 2) {
        last = syntax_item_end(first, close);
        token *use = find_use(first, last, name);
        if (use && is_referent(first, use)) {
            use->replacement = plain;
            first_referent = first_referent ? first_referent : use;
        } else if (use) {
            is_deduced_elsewhere |= can_deduce(first, last);
        }
    }
    if (!first_referent || is_deduced_elsewhere)
        return;
    const char *own = tokens_spell(work, name, name);
    const char *raw = JOB_FORMAT(work, "__foil_type_%s", token_text(work, name));
    plain = JOB_FORMAT(work, "__foil_plain<%s>", raw);
    const token *last = function->body ? function->body : function->last;
    for (token *use = name; (use = find_use(use + 1, last, name));)
        use->replacement = plain;
    name->replacement = first_referent->replacement = raw;
    if (function->body)
        token_append(work, function->body, JOB_FORMAT(work, "using %s = %s;", own, plain));
}

static bool is_vector_size(const declaration *item, const token *name) {
    const token *end = item->body ? item->body : item->last;
    for (token *at = token_skip(item->template_parameters); at < end; at++)
        if (token_in(at, "vec packed_vec matrix simdgroup_matrix") && token_angle_end(at + 1) &&
            find_use(at + 2, token_angle_end(at + 1), name))
            return true;
    return false;
}

/* Metal's vectors are built in, so a parameter of any integer type deduces their size. */
static void rewrite_vector_sizes(const declaration *item) {
    const token *close = token_angle_end(item->template_parameters);
    for (token *at = item->template_parameters + 1; at < close;
         at = syntax_item_end(at, close) + 2) {
        token *name = at + 1 + token_is(at + 1, "int");
        if (token_in(at, "uint unsigned ushort short size_t uint32_t") &&
            token_in(name + 1, ", = >") && is_vector_size(item, name)) {
            tokens_hide(at + 1, name - 1);
            at->replacement = "int";
        }
    }
}

static void rewrite_function_template(job *work, const declaration *function) {
    const token *close = token_angle_end(function->template_parameters);
    for (token *at = function->template_parameters + 1; at < close;
         at = syntax_item_end(at, close) + 2)
        if (token_in(at, "typename class") && at[1].kind == TOKEN_WORD && token_in(at + 2, ", = >"))
            rewrite_type_parameter(work, function, at + 1);
}

/* `void (*f)(int)` never matches an argument in this mode, and `void f(int)` means the same. */
static void rewrite_function_pointers(token *first, const token *end) {
    for (token *at = first; at < end; at = token_skip(at))
        if (token_is(at, "(") && token_is(at + 1, "*") && token_is(at->partner + 1, "("))
            at->hidden = at[1].hidden = at->partner->hidden = true;
}

static void rewrite_decltype(job *work, token *at) {
    token *close = at[1].partner;
    if (token_is(at + 2, "auto") || token_is(close - 1, ">") || token_is(at - 1, "~"))
        return;
    token_prepend(work, at, "__foil_plain<");
    token_append(work, close, ">");
}

void rewrite_templates(rewritten *source) {
    job *work = source->tokens.work;
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *item = &source->declarations.items[i];
        token *head =
            item->template_parameters ? token_skip(item->template_parameters) : item->first;
        if (token_in(head, "using typedef"))
            rewrite_function_pointers(head, item->last);
        if (!item->template_parameters)
            continue;
        rewrite_function_pointers(item->template_parameters + 1, head);
        if (item->parameters) {
            rewrite_function_template(work, item);
            rewrite_vector_sizes(item);
        }
    }
    for (token *at = source->tokens.first; at < source->tokens.end; at++)
        if (token_is(at, "decltype") && token_is(at + 1, "("))
            rewrite_decltype(work, at);
}
