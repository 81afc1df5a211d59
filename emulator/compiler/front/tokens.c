#include "emulator/compiler/front/tokens.h"

#include <string.h>

bool token_is(const token *at, const char *text) {
    return at->length > 0 && at->text[0] == text[0] &&
           strncmp(at->text, text, (size_t)at->length) == 0 && text[at->length] == '\0';
}

bool token_same(const token *a, const token *b) {
    return a->length == b->length &&
           (a->length == 0 || memcmp(a->text, b->text, (size_t)a->length) == 0);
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

/* Bounds the search, so that a long run of comparisons does not take quadratic time. */
enum { MAX_TEMPLATE_TOKENS = 2000 };

static bool looks_like_comparison(const token *less) {
    return less->spaced && less[1].spaced && !token_is(less - 1, "template");
}

static token *find_angle_end(token *open, bool has_comparisons) {
    int depth = 0;
    token *at = open;
    for (int i = 0; i < MAX_TEMPLATE_TOKENS; i++, at++) {
        if (at->kind == TOKEN_END || token_is(at, ";") ||
            (token_is(at, "{") && !token_in(at->partner + 1, "> ,")))
            return NULL;
        if (at->partner && at->partner < at)
            return NULL;
        if (at->partner)
            at = at->partner;
        else if (token_is(at, "<") && at[-1].kind == TOKEN_WORD)
            depth += !has_comparisons || !looks_like_comparison(at);
        else if (token_is(at, ">"))
            depth--;
        if (depth == 0)
            return at == open ? NULL : at;
    }
    return NULL;
}

/* Only types could tell whether the `<` in `enable_if_t<N < 4>` opens a list, so both are tried. */
token *token_angle_end(token *open) {
    if (!token_is(open, "<"))
        return NULL;
    token *close = find_angle_end(open, false);
    return close ? close : find_angle_end(open, true);
}

token *token_skip(token *at) {
    token *last = at->partner && at->partner > at ? at->partner : token_angle_end(at);
    return at->kind == TOKEN_END ? at : (last ? last : at) + 1;
}

typedef struct {
    text_buffer *text;
    const char *file;
    int line;
    size_t line_start;
} printer;

enum { MAX_BLANK_LINES = 8 };

static void put_newline(printer *out) {
    text_putc(out->text, '\n');
    out->line++;
    out->line_start = out->text->length;
}

static void put_marker(printer *out, const token *at) {
    text_printf(out->text, "\n# %d", at->line);
    if (at->file != out->file) {
        text_puts(out->text, " \"");
        for (const char *name = at->file; *name; name++)
            if (*name == '"' || *name == '\\' || (unsigned char)*name < ' ' || *name & 0x80)
                text_printf(out->text, "\\%03o", (unsigned char)*name);
            else
                text_putc(out->text, *name);
        text_putc(out->text, '"');
    }
    put_newline(out);
    out->file = at->file;
    out->line = at->line;
}

/* The second half of `>>`, which was split in case it closes two templates. */
static bool is_glued(const token *at) {
    return !at->spaced && token_is(at - 1, ">") && at->text[0] == '>';
}

static void move_to(printer *out, const token *at, bool needs_space) {
    const bool has_column =
        at->column > 0 && at->column <= TOKENS_MAX_COLUMN && at->kind != TOKEN_PRAGMA;
    const size_t used = out->text->length - out->line_start;
    const bool is_past = at->kind == TOKEN_PRAGMA ||
                         (has_column && !is_glued(at) && used + needs_space >= (size_t)at->column);
    if (at->file != out->file || at->line < out->line || at->line > out->line + MAX_BLANK_LINES ||
        (at->line == out->line && used > 0 && is_past))
        put_marker(out, at);
    while (out->line < at->line)
        put_newline(out);
    const size_t start = out->text->length;
    while (has_column && !is_glued(at) &&
           out->text->length - out->line_start + 1 < (size_t)at->column)
        text_putc(out->text, ' ');
    if (needs_space && out->text->length == start && start > out->line_start)
        text_putc(out->text, ' ');
}

bytes tokens_print(token_list *list) {
    printer out = {.text = job_text(list->work)};
    for (token *at = list->first; at < list->end; at++) {
        if (!at->hidden)
            move_to(&out, at, at->spaced || at[-1].hidden);
        at->offset = out.text->length;
        if (at->hidden)
            continue;
        put_token(out.text, at);
        for (int i = 0; at->kind == TOKEN_STRING && i < at->length; i++)
            out.line += at->text[i] == '\n';
        if (at->kind == TOKEN_PRAGMA)
            put_newline(&out);
    }
    put_newline(&out);
    return job_text_bytes(list->work, out.text);
}

token *tokens_at(const token_list *list, size_t offset) {
    token *low = list->first;
    token *high = list->end;
    while (high - low > 1) {
        token *middle = low + ((high - low) / 2);
        *(middle->offset <= offset ? &low : &high) = middle;
    }
    while (low->hidden && low > list->first)
        low--;
    return low;
}
