/* clang allows threadgroup variables only in OpenCL kernels, which cannot be templates. So
 * `threadgroup T a[N];` becomes a typedef, and a reference to what an intrinsic returns. */
#include "emulator/compiler/front/rewrite.h"

/* The name in a declarator that puts the variable itself in threadgroup memory, or NULL. */
static token *variable_name(token *first, const token *last, bool in_threadgroup) {
    token *name = NULL;
    for (token *at = first; at <= last && !token_in(at, "[ = {"); at = token_skip(at)) {
        if (token_in(at, "typedef using return") ||
            (token_is(at, "(") && !token_in(at - 1, "decltype alignas __attribute__")))
            return NULL;
        if (syntax_class_body(at))
            at = syntax_class_body(at);
        else if (token_in(at, "threadgroup * & &&"))
            in_threadgroup = token_is(at, "threadgroup");
        else if (at->kind == TOKEN_WORD && !token_in(at, "alignas __attribute__"))
            name = at;
    }
    return in_threadgroup ? name : NULL;
}

/* A typedef cannot have alignas, so the intrinsic gets it. */
static const char *take_alignment(job *work, token *first, const token *last) {
    const char *alignment = "";
    for (token *at = first; at <= last; at = token_skip(at)) {
        at->hidden |= token_is(at, "static");
        if (token_is(at, "alignas") && token_is(at + 1, "(")) {
            alignment = JOB_FORMAT(work, "%s %s", alignment, tokens_spell(work, at, at[1].partner));
            tokens_hide(at, at[1].partner);
        }
    }
    return alignment;
}

/* Text that is added after a statement starts a line again, to be reported where `at` is. */
static const char *placed_at(job *work, const token *at, const token *semicolon, const char *text) {
    return JOB_FORMAT(work, "\n# %d\n%*s%s\n# %d\n", at->line,
                      at->column > 0 && at->column <= TOKENS_MAX_COLUMN ? at->column - 1 : 0, "",
                      text, semicolon->line);
}

static void bind(job *work, token *name, token *last, token *semicolon, const char *alignment) {
    const char *variable = tokens_spell(work, name, name);
    const char *type = JOB_FORMAT(work, "__foil_type_%s", token_text(work, name));
    name->replacement = type;
    const char *aligned = type;
    if (*alignment) {
        aligned = JOB_FORMAT(work, "%s_aligned", type);
        token_append(work, semicolon, JOB_FORMAT(work, "struct %s %s {};", alignment, aligned));
    }
    token_append(work, semicolon,
                 JOB_FORMAT(work,
                            "%s &%s = *(%s *)__foil_threadgroup(sizeof(%s), alignof(%s), \"%s\");",
                            type, variable, type, type, aligned, token_text(work, name)));
    for (token *at = name; at <= last; at = token_skip(at))
        if (token_in(at, "= {")) {
            const char *copy =
                JOB_FORMAT(work, "__foil_copy(&%s, &__foil_initial, sizeof(%s));", variable, type);
            token_append(work, semicolon,
                         JOB_FORMAT(work, "{ metal::remove_addrspace_t<%s> __foil_initial %s; %s }",
                                    type, tokens_spell(work, at, last),
                                    placed_at(work, name, semicolon, copy)));
            tokens_hide(at, last);
            break;
        }
}

static void rewrite_statement(job *work, token *first) {
    token *semicolon = first;
    while (semicolon < first->enclosing->partner && !token_is(semicolon, ";"))
        semicolon = semicolon->partner > semicolon ? semicolon->partner + 1 : semicolon + 1;
    if (!token_is(semicolon, ";") ||
        !variable_name(first, syntax_item_end(first, semicolon), false))
        return;
    const char *alignment = take_alignment(work, first, semicolon);
    for (token *item = first; item < semicolon;) {
        token *last = syntax_item_end(item, semicolon);
        token *name = variable_name(item, last, item != first);
        if (name)
            bind(work, name, last, semicolon, alignment);
        item = last + 2;
    }
    while (first->hidden && first < semicolon)
        first++;
    token_prepend(work, first, "typedef");
}

void rewrite_threadgroup_variables(rewritten *source) {
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *function = &source->declarations.items[i];
        if (!function->parameters || !function->body)
            continue;
        token *statement = function->body + 1;
        for (token *at = statement; at < function->last; at++) {
            if (token_in(at, "; { }") || at->kind == TOKEN_PRAGMA) {
                statement = at + 1;
            } else if (statement && token_is(at, "threadgroup") && token_is(at->enclosing, "{") &&
                       at->enclosing == statement->enclosing) {
                rewrite_statement(source->tokens.work, statement);
                statement = NULL;
            }
        }
    }
}
