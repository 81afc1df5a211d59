/* clang makes an array parameter a pointer to local variables alone. In MSL it is a `thread`
 * pointer, which also takes members and other `thread` pointers. */
#include "emulator/compiler/front/rewrite.h"

static string_list array_type_names(const rewritten *source) {
    job *work = source->tokens.work;
    string_list names = {0};
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *item = &source->declarations.items[i];
        if (!token_in(item->first, "typedef using") || !item->name ||
            !token_is(item->last - 1, "]"))
            continue;
        const token *at = item->first;
        while (at < item->last && !token_in(at, "( " SHARED_SPACES))
            at++;
        if (at == item->last)
            string_list_add(work, &names, token_text(work, item->name), NULL);
    }
    return names;
}

/* What looks like a parameter may be an argument, as in `constant T x(table[1]);`. */
static bool is_expression(token *first) {
    if (token_in(first, "const volatile unsigned struct typename " ADDRESS_SPACES) ||
        (syntax_is_builtin_type(first) && !token_is(first + 1, "{")))
        return false;
    token *at = first;
    while (at->kind == TOKEN_WORD && token_is(token_skip(at + token_is(at + 1, "<")), "::"))
        at = token_skip(at + token_is(at + 1, "<")) + 1;
    return at->kind != TOKEN_WORD || token_skip(at + token_is(at + 1, "<"))->kind != TOKEN_WORD;
}

static void rewrite_parameter(job *work, const string_list *array_types, token *first,
                              const token *last) {
    while (syntax_opens_attributes(first))
        first = token_skip(first);
    token *place = first; /* starts the qualifiers of the array's elements */
    bool has_space = false;
    bool has_bounds = false;
    bool has_array_type = false;
    for (token *at = first; at <= last && !token_is(at, "="); at = token_skip(at)) {
        if (token_in(at, "( & && ..."))
            return;
        if (token_is(at, "*")) {
            place = at + 1;
            has_space = has_array_type = false;
        }
        has_space |= token_in(at, SHARED_SPACES);
        has_bounds |= token_is(at, "[") && !syntax_opens_attributes(at);
        has_array_type |= array_types->count > 0 && at->kind == TOKEN_WORD &&
                          (at < last || at == first) &&
                          string_list_has(array_types, token_text(work, at));
    }
    if ((has_bounds || has_array_type) && !has_space && !is_expression(first))
        token_prepend(work, place, "__generic");
}

void rewrite_array_parameters(rewritten *source) {
    const string_list array_types = array_type_names(source);
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *function = &source->declarations.items[i];
        if (!function->parameters)
            continue;
        const token *close = function->parameters->partner;
        for (token *first = function->parameters + 1, *last; first < close; first = last + 2) {
            last = syntax_item_end(first, close);
            rewrite_parameter(source->tokens.work, &array_types, first, last);
        }
    }
}
