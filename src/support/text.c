#include "support/text.h"

#include "support/grow.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(text_buffer *text, size_t extra) {
    if (!text->failed && !GROW(text->data, text->capacity, text->length + extra + 1))
        text->failed = true;
    return !text->failed;
}

void text_append(text_buffer *text, const void *bytes, size_t length) {
    if (!reserve(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_puts(text_buffer *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_putc(text_buffer *text, char character) {
    text_append(text, &character, 1);
}

void text_vprintf(text_buffer *text, const char *format, va_list arguments) {
    if (!reserve(text, 64))
        return;
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->data + text->length, room, format, arguments);
    if (length < 0)
        text->failed = true;
    else if ((size_t)length >= room && reserve(text, (size_t)length))
        (void)vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    va_end(again);
    if (!text->failed)
        text->length += (size_t)length;
    text->data[text->length] = '\0';
}

void text_printf(text_buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const text_buffer *text) {
    return text->data ? text->data : "";
}

void text_truncate(text_buffer *text, size_t length) {
    if (length >= text->length)
        return;
    text->length = length;
    text->data[length] = '\0';
}

char *text_take(text_buffer *text) {
    text_append(text, "", 0);
    char *data = NULL;
    if (!text->failed) {
        data = text->data;
        text->data = NULL;
    }
    text_free(text);
    return data;
}

void text_free(text_buffer *text) {
    free(text->data);
    *text = (text_buffer){0};
}

char *text_format(const char *format, ...) {
    text_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_take(&text);
}

bool text_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

char text_lower(char character) {
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

bool text_equal_any_case(const char *a, const char *b) {
    for (; text_lower(*a) == text_lower(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

void text_to_lower(char *string) {
    for (; *string; string++)
        *string = text_lower(*string);
}
