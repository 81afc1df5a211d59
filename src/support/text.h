/* Text that grows. Start from {0}. Running out of memory sticks, so check once, at the end. */
#ifndef FOIL_SUPPORT_TEXT_H
#define FOIL_SUPPORT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *data; /* NULL until something is added, then NUL-terminated */
    size_t length, capacity;
    bool failed;
} text_buffer;

void text_append(text_buffer *text, const void *bytes, size_t length);
void text_puts(text_buffer *text, const char *string);
void text_putc(text_buffer *text, char character);
void text_printf(text_buffer *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(text_buffer *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The contents, never NULL, valid until the next change. */
const char *text_string(const text_buffer *text);

/* Keeps at most the first `length` bytes. */
void text_truncate(text_buffer *text, size_t length);

/* Hands over the contents, for free(), and empties the buffer. NULL if memory ever ran out. */
char *text_take(text_buffer *text);

void text_free(text_buffer *text);

/* A new string, for free(), or NULL. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);

/* Letter case is ASCII's, whatever the locale. */
char text_lower(char character);
bool text_equal_any_case(const char *a, const char *b);
void text_to_lower(char *string);

#endif
