/* Finds the preprocessing directives of a source, past comments, literals and continued lines. */
#ifndef FOIL_METAL_DIRECTIVES_H
#define FOIL_METAL_DIRECTIVES_H

#include "support/text.h"

/* Start from {.text, .length}, and end with text_free(&scanner.words). */
typedef struct {
    const char *text;
    size_t length;
    size_t at;      /* just past the latest directive's line end */
    long line_ends; /* before `at` */
    bool saw_code;  /* something other than a directive came before `at` */

    /* The latest directive. */
    size_t start;      /* of its # */
    text_buffer words; /* what follows the #, on one line, without comments or outer spaces */
} directive_scanner;

bool directive_next(directive_scanner *scanner);

/* What follows the latest directive's name if that is `name`, else NULL. */
const char *directive_operand(const directive_scanner *scanner, const char *name);

size_t directive_identifier_length(const char *text);

/* The macro whose #ifndef encloses the whole source, for free(), or NULL. */
char *directive_find_guard(const char *text, size_t length);

/* Whether the source says #pragma once outside any conditional but its guard. */
bool directive_has_pragma_once(const char *text, size_t length, bool has_guard);

#endif
