#include "emulator/compiler/msl/tokens.h"

#include "emulator/compiler/base/limits.h"
#include "emulator/compiler/msl/messages.h"

#include <string.h>

/* How many neighbours a rule may look at without checking for the end. */
enum { MARGIN = 8 };

static void pair_brackets(const token_list *list) {
    token *open = NULL;
    int depth = 0;
    for (token *at = list->first; at < list->end; at++) {
        at->enclosing = open;
        if (at->kind != TOKEN_SYMBOL)
            continue;
        if (token_in(at, "( [ {")) {
            open = at;
            if (++depth > LIMIT_NESTING)
                messages_fail_at(list->work, list->unit, at->location,
                                 "brackets nest deeper than the limit of %d", LIMIT_NESTING);
        } else if (token_in(at, ") ] }")) {
            if (!open)
                messages_fail_at(list->work, list->unit, at->location, "'%c' closes nothing",
                                 *at->text);
            const char closer = strchr("()[]{}", *open->text)[1];
            if (*at->text != closer)
                messages_fail_at(list->work, list->unit, at->location,
                                 "expected '%c' to close the '%c' of line %d", closer, *open->text,
                                 clang_locate(list->unit, open->location).line);
            open->partner = at;
            at->partner = open;
            at->enclosing = open = open->enclosing;
            depth--;
        }
    }
    if (open)
        messages_fail_at(list->work, list->unit, open->location, "this '%c' is never closed",
                         *open->text);
}

token_list tokens_read(job *work, clang_unit *unit, int version, bool is_library) {
    const clang_token *read = NULL;
    size_t count = 0, size = 0;
    if (!clang_preprocess(unit, LIMIT_TOKENS, LIMIT_SOURCE_BYTES, &read, &count))
        return (token_list){0};
    if (count > LIMIT_TOKENS)
        messages_fail_at(work, unit, read[count - 1].location,
                         "the source has more than the limit of %d tokens", LIMIT_TOKENS);
    token *first = JOB_NEW(work, token, count + (2 * MARGIN)) + MARGIN;
    for (size_t i = 0; i < count; i++) {
        first[i] = (token){read[i].text, read[i].length, read[i].kind, read[i].location,
                           .spaced = read[i].spaced};
        size += (size_t)read[i].length;
    }
    if (size > LIMIT_SOURCE_BYTES)
        messages_fail_at(work, unit, read[count - 1].location,
                         "the source expands past the limit of %d MiB", LIMIT_SOURCE_BYTES >> 20);
    const token_list list = {work, unit, version, is_library, first, first + count};
    pair_brackets(&list);
    return list;
}

void tokens_feed(const token_list *list, const token *first, const token *end) {
    for (const token *at = first; at < end; at++) {
        const size_t index = (size_t)(at - list->first);
        if (at->hidden)
            continue;
        if (at->before)
            clang_feed_text(list->unit, index, at->before, false);
        if (at->kind == TOKEN_PRAGMA)
            clang_feed_pragma(list->unit, index, at->replacement);
        else if (at->replacement)
            clang_feed_text(list->unit, index, at->replacement, true);
        else
            clang_feed_token(list->unit, index);
        if (at->after)
            clang_feed_text(list->unit, index, at->after, false);
    }
}

bool token_is(const token *at, const char *text) {
    return at->length > 0 && at->text[0] == text[0] &&
           strncmp(at->text, text, (size_t)at->length) == 0 && text[at->length] == '\0';
}

bool token_in(const token *at, const char *choices) {
    if (at->length == 0)
        return false;
    for (const char *choice = choices; (choice = strchr(choice, at->text[0])); choice++)
        if ((choice == choices || choice[-1] == ' ') &&
            strcspn(choice, " ") == (size_t)at->length &&
            memcmp(choice, at->text, (size_t)at->length) == 0)
            return true;
    return false;
}

bool token_opens_attributes(const token *at) {
    return token_is(at, "[") && token_is(at + 1, "[") && at[1].partner + 1 == at->partner;
}

const char *token_text(job *work, const token *at) {
    return JOB_FORMAT(work, "%.*s", at->length, at->length ? at->text : "");
}

static void put_token(text_buffer *text, const token *at) {
    if (at->before)
        text_printf(text, " %s ", at->before);
    if (at->replacement)
        text_printf(text, "%s ", at->replacement);
    else
        text_append(text, at->text, (size_t)at->length);
    if (at->after)
        text_printf(text, " %s ", at->after);
}

const char *tokens_spell(job *work, const token *first, const token *last) {
    text_buffer *text = job_text(work);
    for (const token *at = first; at <= last; at++) {
        if (at->hidden || at->kind == TOKEN_PRAGMA)
            continue;
        if (at->spaced)
            text_putc(text, ' ');
        put_token(text, at);
    }
    return job_text_bytes(work, text).data;
}

void tokens_hide(token *first, token *last) {
    for (token *at = first; at <= last; at++)
        at->hidden = true;
}

void token_prepend(job *work, token *at, const char *text) {
    at->before = JOB_FORMAT(work, "%s %s", text, at->before ? at->before : "");
}

void token_append(job *work, token *at, const char *text) {
    at->after = JOB_FORMAT(work, "%s %s", at->after ? at->after : "", text);
}

void tokens_wrap(job *work, token *first, token *last, const char *function) {
    token_prepend(work, first, JOB_FORMAT(work, "%s(", function));
    token_append(work, last, ")");
}

token *token_skip(token *at) {
    return at->kind == TOKEN_END ? at : (at->partner > at ? at->partner : at) + 1;
}
