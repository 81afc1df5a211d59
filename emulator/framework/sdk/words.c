/* Command lines: lists of words, and the response files that build tools put long ones in. */
#include "emulator/framework/sdk/tool.h"

#include "support/file.h"
#include "support/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16, MAX_RESPONSE_DEPTH = 16 };

/* The capacity doubles, so it follows from the count. */
void words_add(word_list *list, const char *word) {
    const size_t used = list->count + 1;
    if (!list->items || (used >= FIRST_CAPACITY && (used & (used - 1)) == 0)) {
        const size_t capacity = list->items ? 2 * used : FIRST_CAPACITY;
        const char **items = (const char **)tool_keep(calloc(capacity, sizeof *items));
        for (size_t i = 0; list->items && i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = word;
}

void words_add_all(word_list *list, const char *const *words) {
    while (words && *words)
        words_add(list, *words++);
}

bool is_one_of(const char *word, const char *list) {
    while (*list) {
        const size_t length = strcspn(list, " ");
        const bool is_prefix = list[length - 1] == '*';
        if (strncmp(word, list, length - is_prefix) == 0 && (is_prefix || !word[length]))
            return true;
        list += length + strspn(list + length, " ");
    }
    return false;
}

const char *after_prefix(const char *word, const char *prefix) {
    return text_starts_with(word, prefix) ? word + strlen(prefix) : NULL;
}

const char *with_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path_name(path), '.');
    return tool_format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

/* Quotes and backslashes are as in GCC's response files. Moves `*rest` past the word. */
static const char *take_word(const char **rest) {
    text_buffer word = {0};
    const char *at = *rest;
    for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++)
        if (*at == '\\' && at[1])
            text_putc(&word, *++at);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            text_putc(&word, *at);
    *rest = at;
    return tool_keep(text_take(&word));
}

/* A word such as @rpath/libx.dylib names no file, and stays. */
static void expand(word_list *list, const char *word, int depth) {
    if (word[0] != '@' || !file_exists(word + 1)) {
        words_add(list, word);
        return;
    }
    if (depth == MAX_RESPONSE_DEPTH)
        tool_fail("the response file '%s' includes itself", word + 1);
    for (const char *rest = tool_read(word + 1, NULL); *(rest += strspn(rest, " \t\r\n\f\v"));)
        expand(list, take_word(&rest), depth + 1);
}

word_list expand_response_files(char **arguments) {
    word_list list = {0};
    while (*arguments)
        expand(&list, *arguments++, 0);
    return list;
}
