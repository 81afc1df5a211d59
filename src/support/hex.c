#include "support/hex.h"

#include "support/text.h"

#include <string.h>

static const char alphabet[] = "0123456789abcdef";

void hex_encode(char *digits, const void *bytes, size_t size) {
    const unsigned char *from = bytes;
    for (size_t i = 0; i < size; i++) {
        *digits++ = alphabet[from[i] / 16];
        *digits++ = alphabet[from[i] % 16];
    }
    *digits = '\0';
}

static int value_of(char digit) {
    const char *found = digit ? strchr(alphabet, text_lower(digit)) : NULL;
    return found ? (int)(found - alphabet) : -1;
}

bool hex_decode(void *bytes, const char *digits, size_t count) {
    unsigned char *to = bytes;
    for (size_t i = 0; i + 1 < count; i += 2) {
        const int high = value_of(digits[i]);
        const int low = high < 0 ? -1 : value_of(digits[i + 1]);
        if (low < 0)
            return false;
        *to++ = (unsigned char)(high * 16 + low);
    }
    return count % 2 == 0;
}
