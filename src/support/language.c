/* Reads a language version from text. */
#include "support/language.h"

#include "support/text.h"

#include <ctype.h>
#include <foil/library.h>
#include <string.h>

bool language_parse(const char *text, int *version) {
    static const char *const prefixes[] = {"macos-", "ios-", "metal"};
    for (int i = 0; i < FOIL_COUNT(prefixes); i++)
        if (text_starts_with(text, prefixes[i]))
            text += strlen(prefixes[i]);
    if (text[0] < '1' || text[0] > '9')
        return false;
    const bool has_minor = text[1] == '.' && isdigit((unsigned char)text[2]);
    *version = FOIL_MSL(text[0] - '0', has_minor ? text[2] - '0' : 0);
    return text[has_minor ? 3 : 1] == '\0';
}
