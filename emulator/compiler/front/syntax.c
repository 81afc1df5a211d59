#include "emulator/compiler/front/syntax.h"

#include <string.h>

#define WORDS_WITH_OPERAND "decltype alignas __attribute__ __declspec noexcept asm __asm__ coherent"

bool syntax_opens_attributes(const token *at) {
    return token_is(at, "[") && token_is(at + 1, "[") && at[1].partner + 1 == at->partner;
}

static bool ends_scope(const token *at) {
    return at->kind == TOKEN_END || (at->partner && at->partner < at);
}

/* The `(` of the parameters of the operator function named at `at`. */
static token *skip_operator_name(token *at) {
    at += token_is(at + 1, "(") || token_is(at + 1, "[") ? 2 : 0;
    do
        at = token_is(at, "[") ? at->partner + 1 : at + 1;
    while (!ends_scope(at) && !token_in(at, "( ;"));
    return at;
}

static bool opens_parameters(const token *at) {
    return token_is(at, "(") && !token_in(at + 1, "* &") && !token_in(at - 1, WORDS_WITH_OPERAND) &&
           (at[-1].kind == TOKEN_WORD || token_in(at - 1, "> ]"));
}

/* Reads up to the parameters, the initialiser or the end. */
static token *read_head(declaration *result, token *at) {
    bool has_class_key = false;
    bool has_bases = false;
    for (; !ends_scope(at) && !token_in(at, "; = ,"); at = token_skip(at)) {
        if (token_is(at, "operator")) {
            result->name = at;
            at = skip_operator_name(at);
            result->parameters = token_is(at, "(") ? at : NULL;
            break;
        }
        if (opens_parameters(at)) {
            result->parameters = at;
            break;
        }
        if (token_is(at, "{")) {
            result->is_class = has_class_key;
            result->body = has_class_key ? at : NULL;
            break;
        }
        has_class_key |= token_in(at, "struct class union") && !token_is(at - 1, "enum");
        has_bases |= token_is(at, ":");
        while (has_bases && token_is(token_skip(at), ","))
            at = token_skip(at);
        if (at->kind == TOKEN_WORD && !has_bases && !token_in(at, WORDS_WITH_OPERAND " final"))
            result->name = at;
    }
    return at;
}

static declaration read_declaration(token *first) {
    declaration result = {.first = first};
    if (token_is(first, "template") && token_angle_end(first + 1))
        result.template_parameters = first + 1;
    token *at = read_head(&result, first);
    for (; !ends_scope(at) && !token_is(at, ";"); at = token_skip(at))
        if (result.parameters && token_is(at, "{") && !token_in(at->partner + 1, ", {")) {
            result.body = at;
            result.last = at->partner;
            return result;
        }
    result.last = token_is(at, ";") ? at : at - 1;
    return result;
}

/* The `{` of the namespace or linkage block that starts at `at`, or NULL. */
static token *block_of(token *at) {
    at += token_is(at, "inline");
    if (token_is(at, "extern") && at[1].kind == TOKEN_STRING && token_is(at + 2, "{"))
        return at + 2;
    if (!token_is(at, "namespace"))
        return NULL;
    for (at++; at->kind == TOKEN_WORD || token_is(at, "::"); at++)
        continue;
    return token_is(at, "{") ? at : NULL;
}

static void read_scope(job *work, declaration_list *list, token *at, bool is_class) {
    while (!ends_scope(at)) {
        token *block = block_of(at);
        if (at->kind == TOKEN_PRAGMA || token_is(at, ";")) {
            at++;
        } else if (token_in(at, "public private protected") && token_is(at + 1, ":")) {
            at += 2;
        } else if (block) {
            read_scope(work, list, block + 1, false);
            at = block->partner + 1;
        } else {
            declaration next = read_declaration(at);
            next.is_member = is_class;
            JOB_PUSH(work, list->items, list->count, next);
            if (next.is_class)
                read_scope(work, list, next.body + 1, true);
            at = next.last + 1;
        }
    }
}

declaration_list syntax_declarations(const token_list *list) {
    declaration_list result = {0};
    read_scope(list->work, &result, list->first, false);
    return result;
}

token *syntax_class_body(token *key) {
    if (!token_in(key, "struct class union"))
        return NULL;
    declaration head = {0};
    read_head(&head, key);
    return head.body;
}

token *syntax_head_end(const declaration *item) {
    return item->body ? item->body - 1 : item->last;
}

bool syntax_is_instantiation(const declaration *item) {
    return token_is(item->first, "template") && !item->template_parameters;
}

bool syntax_is_prototype(const declaration *item) {
    return item->parameters && item->name && !item->body && !syntax_is_instantiation(item);
}

token *syntax_item_end(token *first, const token *close) {
    token *at = first;
    while (at < close && !token_is(at, ","))
        at = token_skip(at) <= close ? token_skip(at) : at + 1;
    return at - 1;
}

token *syntax_next_attribute(token *first, const token *last, token *previous) {
    token *at = first;
    if (previous) {
        const token *close = previous->enclosing->partner;
        at = syntax_item_end(previous, close) + 1;
        if (at + 1 < close)
            return at + 1;
        at = previous->enclosing->partner + 2;
    }
    for (; at <= last; at = at->partner > at ? at->partner + 1 : at + 1)
        if (syntax_opens_attributes(at) && at[2].kind == TOKEN_WORD)
            return at + 2;
    return NULL;
}

token *syntax_find_attribute(token *first, const token *last, const char *names) {
    token *name = NULL;
    while ((name = syntax_next_attribute(first, last, name)) && !token_in(name, names))
        continue;
    return name;
}

bool syntax_is_builtin_type(const token *at) {
    if (token_in(at, "void unsigned signed size_t int8_t uint8_t int16_t uint16_t int32_t uint32_t "
                     "int64_t uint64_t atomic_int atomic_uint atomic_float"))
        return true;
    token scalar = *at;
    const int prefix = (int)strlen("packed_");
    if (scalar.length > prefix && memcmp(scalar.text, "packed_", (size_t)prefix) == 0) {
        scalar.text += prefix;
        scalar.length -= prefix;
    }
    if (scalar.length > 1 && strchr("234", scalar.text[scalar.length - 1])) {
        scalar.length--;
        if (scalar.length > 2 && scalar.text[scalar.length - 1] == 'x')
            scalar.length -= 2;
    }
    return token_in(&scalar, "bool char uchar short ushort int uint long ulong half bfloat float");
}
