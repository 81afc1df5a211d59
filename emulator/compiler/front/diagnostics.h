/* Messages in the user's terms: their file, line and column, and MSL's words. */
#ifndef FOIL_FRONT_DIAGNOSTICS_H
#define FOIL_FRONT_DIAGNOSTICS_H

#include "emulator/compiler/front/tokens.h"

typedef enum { DIAGNOSTIC_NOTE, DIAGNOSTIC_WARNING, DIAGNOSTIC_ERROR } diagnostic_level;

enum { DIAGNOSTIC_RANGES = 3 };

typedef struct {
    diagnostic_level level;
    const char *text; /* in clang's words */
    token *at;        /* NULL outside the source that was compiled */
    token_range ranges[DIAGNOSTIC_RANGES];
    int range_count;
    size_t note_count; /* the notes follow it in the list */
} diagnostic;

typedef struct {
    diagnostic *items;
    size_t count;
} diagnostic_list;

/* Reads what clang said about `printed`, which it knew as `name`. */
diagnostic_list diagnostics_read(const token_list *list, const char *name, bytes printed,
                                 const char *messages);

/* Its own token, or else the first that its notes have in the user's source. May be NULL. */
token *diagnostic_place(const diagnostic *message);

const char *diagnostics_format(const token_list *list, diagnostic_list messages);
const char *diagnostics_from_preprocessor(sources *all, const char *messages);

/* "FILE:LINE:COL: error: TEXT", with the source line. */
const char *diagnostics_error(const token_list *list, const token *at, const char *text);
_Noreturn void diagnostics_fail(const token_list *list, const token *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails with `formatted`, or blames the machine if clang's `raw` messages have no source error. */
_Noreturn void diagnostics_fail_with(job *work, const char *formatted, const char *raw);

#endif
