#include "emulator/compiler/front/lexer.h"

#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/limits.h"
#include "emulator/compiler/front/lines.h"
#include "emulator/compiler/front/preprocess.h"

#include <stdlib.h>
#include <string.h>

/* How many neighbours a rule may look at without checking for the end. */
enum { MARGIN = 8 };

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
           c & 0x80;
}

static const char *skip_quoted(const char *at, const char *end) {
    const char quote = *at++;
    while (at < end && *at != quote && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end && *at == quote ? at + 1 : at;
}

static const char *skip_raw_string(const char *quote, const char *end) {
    const char *open = memchr(quote, '(', (size_t)(end - quote));
    if (!open)
        return skip_quoted(quote, end);
    const size_t tag = (size_t)(open - quote - 1);
    for (const char *at = open; at + tag + 1 < end; at++)
        if (*at == ')' && at[tag + 1] == '"' && memcmp(at + 1, quote + 1, tag) == 0)
            return at + tag + 2;
    return end;
}

static const char *skip_number(const char *at, const char *end) {
    for (at++; at < end; at++) {
        const bool is_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        const bool is_separator = *at == '\'' && at + 1 < end && is_word_character(at[1]);
        if (!is_word_character(*at) && *at != '.' && !is_sign && !is_separator)
            break;
    }
    return at;
}

static const char *skip_symbol(const char *at, const char *end) {
    static const char *const long_ones[] = {"<<=", "...", "->*", "::", "->", "++", "--", "<<",
                                            "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                            "*=",  "/=",  "%=",  "&=", "|=", "^=", ".*"};
    for (size_t i = 0; i < sizeof long_ones / sizeof *long_ones; i++) {
        const size_t length = long_ones[i][2] ? 3 : 2;
        if (*at == *long_ones[i] && at + length <= end && memcmp(at, long_ones[i], length) == 0)
            return at + length;
    }
    return at + 1;
}

/* The token that starts at `at`, which is not a space. */
static token lex(const char *at, const char *end) {
    token result = {.text = at, .kind = TOKEN_STRING};
    if (is_digit(*at) || (*at == '.' && at + 1 < end && is_digit(at[1]))) {
        result.kind = TOKEN_NUMBER;
        at = skip_number(at, end);
    } else if (is_word_character(*at)) {
        while (at < end && is_word_character(*at))
            at++;
        result.length = (int)(at - result.text);
        if (at < end && *at == '"' && token_in(&result, "R LR uR UR u8R"))
            at = skip_raw_string(at, end);
        else if (at < end && (*at == '"' || *at == '\'') && token_in(&result, "L u U u8"))
            at = skip_quoted(at, end);
        else
            result.kind = TOKEN_WORD;
    } else if (*at == '"' || *at == '\'') {
        at = skip_quoted(at, end);
    } else {
        result.kind = TOKEN_SYMBOL;
        at = skip_symbol(at, end);
    }
    result.length = (int)(at - result.text);
    return result;
}

typedef struct {
    job *work;
    sources *files;
    token *tokens;
    size_t count;
    const char *file;
    int line;
    token *originals; /* room for the tokens of one source line */
} lexer;

enum { MAX_LINE_TOKENS = 512 };

static size_t lex_original(lexer *in, bytes line) {
    size_t count = 0;
    const char *end = line.data + line.size;
    for (const char *at = line.data; at < end && count < MAX_LINE_TOKENS;) {
        if (*at == '/' && at[1] == '/')
            break;
        if (*at == '/' && at[1] == '*') {
            const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
            at = close ? close + 2 : end;
        } else if ((unsigned char)*at <= ' ') {
            at++;
        } else {
            in->originals[count] = lex(at, end);
            in->originals[count].column = (int)(at - line.data) + 1;
            at += in->originals[count++].length;
        }
    }
    return count;
}

/* The preprocessor keeps only a line's first column. What matches the source from either end has
 * its true column. Between lie macros: a word that survives in order has its own column, and the
 * rest have that of the latest source token that did not survive. */
static void find_columns(lexer *in, token *first, token *end) {
    const bytes line = in->files ? lines_find(in->files, first) : (bytes){0};
    if (!line.data)
        return;
    const token *from = in->originals;
    const token *to = from + lex_original(in, line);
    while (from < to && from->column < first->column)
        from++;
    for (; first < end && from < to && token_same(first, from); first++)
        first->column = from++->column;
    while (first < end && to - from > 1 && token_same(end - 1, to - 1))
        (--end)->column = (--to)->column;
    for (; first < end && from < to; first++) {
        const token *resumed = from + 1;
        if (resumed + 1 < to && first + 1 < end && token_same(first, resumed) &&
            token_same(first + 1, resumed + 1) && !token_is(resumed, "("))
            from = resumed;
        first->column = from->column;
        if (token_same(first, from) && from + 1 < to)
            from++;
    }
}

static void add(lexer *in, token next, int column) {
    next.file = in->file;
    next.line = in->line;
    next.column = column;
    next.system = !in->files || text_starts_with(in->file, SYSTEM_DIRECTORY "/");
    if (in->count > LIMIT_TOKENS)
        job_fail(in->work, "compile",
                 "%s:%d:%d: error: the source has more than the limit of %d tokens", in->file,
                 in->line, column, LIMIT_TOKENS);
    JOB_PUSH(in->work, in->tokens, in->count, next);
}

static void read_directive(lexer *in, const char *start, const char *end) {
    line_marker marker;
    if (preprocess_read_marker(in->work, start, &marker)) {
        if (!in->files)
            marker.file = JOB_FORMAT(in->work, SYSTEM_DIRECTORY "/%s", marker.file);
        if (strcmp(marker.file, in->file) != 0)
            in->file = marker.file;
        in->line = marker.line - 1;
    } else if (text_starts_with(start, "#pragma")) {
        add(in, (token){start, (int)(end - start), TOKEN_PRAGMA, .spaced = true}, 1);
    }
}

static const char *read_line(lexer *in, const char *start, const char *end) {
    const char *at = start + strspn(start, " \t");
    if (*at == '#') {
        const char *line_end = at + strcspn(at, "\n");
        read_directive(in, at, line_end);
        return line_end;
    }
    const size_t first = in->count;
    while (at < end && *at != '\n') {
        if ((unsigned char)*at <= ' ') {
            at++;
            continue;
        }
        token next = lex(at, end);
        next.spaced = at == start || (unsigned char)at[-1] <= ' ';
        add(in, next, (int)(at - start) + 1);
        at += next.length; /* clang does not count the lines in a raw string either */
    }
    if (in->count > first)
        find_columns(in, in->tokens + first, in->tokens + in->count);
    return at;
}

static void match_brackets(const token_list *list) {
    token *open = NULL;
    int depth = 0;
    for (token *at = list->first; at < list->end; at++) {
        at->enclosing = open;
        if (at->kind != TOKEN_SYMBOL)
            continue;
        if (token_in(at, "( [ {")) {
            open = at;
            if (++depth > LIMIT_NESTING)
                diagnostics_fail(list, at, "brackets nest deeper than the limit of %d",
                                 LIMIT_NESTING);
        } else if (token_in(at, ") ] }")) {
            if (!open)
                diagnostics_fail(list, at, "'%c' closes nothing", *at->text);
            if (*at->text != strchr("()[]{}", *open->text)[1])
                diagnostics_fail(list, at, "expected '%c' to close the '%c' of line %d",
                                 strchr("()[]{}", *open->text)[1], *open->text, open->line);
            open->partner = at;
            at->partner = open;
            at->enclosing = open = open->enclosing;
            depth--;
        }
    }
    if (open)
        diagnostics_fail(list, open, "this '%c' is never closed", *open->text);
}

token_list tokens_read(job *work, sources *files, bytes text) {
    lexer in = {work, files, .file = "", .line = 1};
    in.originals = JOB_NEW(work, token, MAX_LINE_TOKENS);
    for (int i = 0; i < MARGIN; i++)
        add(&in, (token){.text = ""}, 1);
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end; in.line++)
        at = read_line(&in, at, end) + 1;
    for (int i = 0; i < MARGIN; i++)
        add(&in, (token){.text = ""}, 1);
    const token_list list = {work, files, in.tokens + MARGIN, in.tokens + in.count - MARGIN};
    match_brackets(&list);
    return list;
}
