#include "metal/directives.h"

#include <stdlib.h>
#include <string.h>

enum { END = -1, LONGEST_RAW_DELIMITER = 16 };

static bool is_blank(int c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool is_digit(int c) {
    return c >= '0' && c <= '9';
}

static bool is_word(int c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c > 127;
}

size_t directive_identifier_length(const char *text) {
    size_t length = 0;
    while (is_word((unsigned char)text[length]))
        length++;
    return length;
}

/* The length of the LF, CRLF or CR at `at`, or 0. */
static size_t line_end_at(const directive_scanner *scanner, size_t at) {
    if (at >= scanner->length || (scanner->text[at] != '\n' && scanner->text[at] != '\r'))
        return 0;
    return scanner->text[at] == '\r' && at + 1 < scanner->length && scanner->text[at + 1] == '\n'
               ? 2
               : 1;
}

/* The next character, after joining continued lines. Every kind of line end is '\n'. */
static int peek(directive_scanner *scanner) {
    while (scanner->at < scanner->length && scanner->text[scanner->at] == '\\') {
        size_t next = scanner->at + 1;
        while (next < scanner->length && is_blank(scanner->text[next]))
            next++;
        if (!line_end_at(scanner, next))
            break;
        scanner->at = next + line_end_at(scanner, next);
        scanner->line_ends++;
    }
    if (scanner->at >= scanner->length)
        return END;
    return line_end_at(scanner, scanner->at) ? '\n' : (unsigned char)scanner->text[scanner->at];
}

static void step(directive_scanner *scanner) {
    const size_t line_end = line_end_at(scanner, scanner->at);
    scanner->line_ends += line_end > 0;
    scanner->at += line_end ? line_end : 1;
}

static int take(directive_scanner *scanner) {
    const int c = peek(scanner);
    if (c != END)
        step(scanner);
    return c;
}

/* Called after a slash. */
static bool skip_comment(directive_scanner *scanner) {
    if (peek(scanner) == '/') {
        while (peek(scanner) != '\n' && peek(scanner) != END)
            take(scanner);
        return true;
    }
    if (peek(scanner) != '*')
        return false;
    take(scanner);
    for (int c = take(scanner); c != END && (c != '*' || peek(scanner) != '/');)
        c = take(scanner);
    take(scanner);
    return true;
}

static void keep(text_buffer *words, int c) {
    if (words && c != END)
        text_putc(words, (char)c);
}

/* Called after the opening quote. One that never closes ends with its line. */
static void skip_literal(directive_scanner *scanner, int quote, text_buffer *words) {
    while (peek(scanner) != '\n' && peek(scanner) != END) {
        const int c = take(scanner);
        keep(words, c);
        if (c == quote)
            return;
        if (c == '\\')
            keep(words, take(scanner));
    }
}

/* Called at the quote of R"delimiter(...)delimiter". */
static void skip_raw_string(directive_scanner *scanner) {
    const char *delimiter = scanner->text + scanner->at + 1;
    const size_t left = scanner->length - scanner->at - 1;
    const char *open =
        memchr(delimiter, '(', left <= LONGEST_RAW_DELIMITER ? left : LONGEST_RAW_DELIMITER + 1);
    if (!open)
        return;
    const size_t length = (size_t)(open - delimiter);
    for (; scanner->at < scanner->length; step(scanner)) {
        const char *close = scanner->text + scanner->at;
        if (*close == ')' && scanner->length - scanner->at >= length + 2 &&
            memcmp(close + 1, delimiter, length) == 0 && close[length + 1] == '"') {
            scanner->at += length + 2;
            return;
        }
    }
}

/* Called after the first character of an identifier or a number, which may hold separators. */
static void skip_word(directive_scanner *scanner, int first, text_buffer *words) {
    int last = first;
    size_t length = 1;
    for (; is_word(peek(scanner)) || (is_digit(first) && peek(scanner) == '\''); length++) {
        last = take(scanner);
        keep(words, last);
    }
    const bool is_raw_prefix =
        last == 'R' && (length == 1 || (length <= 3 && strchr("uUL", first)));
    if (is_raw_prefix && peek(scanner) == '"')
        skip_raw_string(scanner);
}

static void skip_token(directive_scanner *scanner, int first, text_buffer *words) {
    keep(words, first);
    if (first == '"' || first == '\'')
        skip_literal(scanner, first, words);
    else if (is_word(first))
        skip_word(scanner, first, words);
}

static void read_words(directive_scanner *scanner) {
    text_buffer *words = &scanner->words;
    text_truncate(words, 0);
    bool after_space = false;
    for (int c = take(scanner); c != '\n' && c != END; c = take(scanner)) {
        if (is_blank(c) || (c == '/' && skip_comment(scanner))) {
            after_space = words->length > 0;
            continue;
        }
        if (after_space)
            text_putc(words, ' ');
        after_space = false;
        skip_token(scanner, c, words);
    }
}

bool directive_next(directive_scanner *scanner) {
    bool starts_line = true;
    while (peek(scanner) != END) {
        const size_t start = scanner->at;
        const int c = take(scanner);
        if (c == '#' && starts_line) {
            scanner->start = start;
            read_words(scanner);
            return true;
        }
        if (c == '\n') {
            starts_line = true;
        } else if (!is_blank(c) && !(c == '/' && skip_comment(scanner))) {
            starts_line = false;
            scanner->saw_code = true;
            skip_token(scanner, c, NULL);
        }
    }
    return false;
}

const char *directive_operand(const directive_scanner *scanner, const char *name) {
    const char *words = text_string(&scanner->words);
    const size_t length = strlen(name);
    if (directive_identifier_length(words) != length || strncmp(words, name, length) != 0)
        return NULL;
    return words + length + (words[length] == ' ');
}

static int nesting_change(const directive_scanner *scanner) {
    if (directive_operand(scanner, "endif"))
        return -1;
    return directive_operand(scanner, "if") || directive_operand(scanner, "ifdef") ||
           directive_operand(scanner, "ifndef");
}

static bool is_pragma_once(const directive_scanner *scanner) {
    const char *pragma = directive_operand(scanner, "pragma");
    return pragma && strcmp(pragma, "once") == 0;
}

/* The X of `#ifndef X` or `#if !defined(X)`, for free(). */
static char *macro_tested_for_absence(const directive_scanner *scanner) {
    const char *name = directive_operand(scanner, "ifndef");
    const char *condition = directive_operand(scanner, "if");
    if (condition && text_starts_with(condition, "!defined"))
        name = condition + strlen("!defined") + strspn(condition + strlen("!defined"), " (");
    if (!name)
        return NULL;
    const size_t length = directive_identifier_length(name);
    const char *rest = name + length;
    return length > 0 && !rest[strspn(rest, " )")] ? strndup(name, length) : NULL;
}

static bool conditional_reaches_the_end(directive_scanner *scanner) {
    for (int depth = 1; depth > 0;) {
        if (!directive_next(scanner))
            return false;
        if (depth == 1 && text_starts_with(text_string(&scanner->words), "el"))
            return false;
        depth += nesting_change(scanner);
    }
    scanner->saw_code = false;
    return !directive_next(scanner) && !scanner->saw_code;
}

char *directive_find_guard(const char *text, size_t length) {
    directive_scanner scanner = {.text = text, .length = length};
    char *guard = NULL;
    if (directive_next(&scanner) && !scanner.saw_code)
        guard = macro_tested_for_absence(&scanner);
    const char *defined =
        guard && directive_next(&scanner) ? directive_operand(&scanner, "define") : NULL;
    const bool is_guard = defined && directive_identifier_length(defined) == strlen(guard) &&
                          text_starts_with(defined, guard) && conditional_reaches_the_end(&scanner);
    text_free(&scanner.words);
    if (is_guard)
        return guard;
    free(guard);
    return NULL;
}

bool directive_has_pragma_once(const char *text, size_t length, bool has_guard) {
    directive_scanner scanner = {.text = text, .length = length};
    bool found = false;
    for (int depth = 0; !found && directive_next(&scanner); depth += nesting_change(&scanner))
        found = depth <= (has_guard ? 1 : 0) && is_pragma_once(&scanner);
    text_free(&scanner.words);
    return found;
}
