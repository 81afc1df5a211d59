#include "support/encoding.h"

#include "support/text.h"

#include <stdint.h>
#include <string.h>

size_t encoding_character_length(const char *text, size_t size) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (size == 0 || bytes[0] < 0x80)
        return size != 0;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && code >> 11 != 0x1b ? length : 0;
}

static void put_character(text_buffer *text, uint32_t code) {
    int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text_putc(text, (char)(extra ? 0xff80U >> extra | code >> 6 * extra : code));
    while (extra--)
        text_putc(text, (char)(0x80 | (code >> 6 * extra & 0x3f)));
}

static void put_utf16(text_buffer *text, const unsigned char *bytes, size_t size, int high) {
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + high] << 8 | bytes[i + 1 - high];
        uint32_t next = i + 3 < size ? (uint32_t)bytes[i + 2 + high] << 8 | bytes[i + 3 - high] : 0;
        if (code >> 10 == 0x36 && next >> 10 == 0x37) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
            i += 2;
        }
        if (i > 0 || code != 0xfeff)
            put_character(text, code >> 11 == 0x1b ? 0xfffd : code);
    }
}

static void put_utf8(text_buffer *text, const char *bytes, size_t size) {
    size_t start = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (size_t at = start; at < size;) {
        size_t length = encoding_character_length(bytes + at, size - at);
        at += length;
        if (length == 0 || at == size)
            text_append(text, bytes + start, at - start);
        if (length == 0) {
            put_character(text, (unsigned char)bytes[at]);
            start = ++at;
        }
    }
}

/* Which byte of each pair is the high one, or -1 when this is not UTF-16. Without a mark, the text
 * must start with two characters below U+0100. */
static int utf16_high_byte(const unsigned char *bytes, size_t size) {
    for (int high = 0; high < 2 && size >= 2; high++) {
        int low = 1 - high;
        if (bytes[high] == 0xfe && bytes[low] == 0xff)
            return high;
        if (size >= 4 && !bytes[high] && !bytes[2 + high] && bytes[low] && bytes[2 + low])
            return high;
    }
    return -1;
}

char *encoding_to_utf8(const void *bytes, size_t size, size_t *length) {
    text_buffer text = {0};
    int high = utf16_high_byte(bytes, size);
    if (high >= 0)
        put_utf16(&text, bytes, size, high);
    else
        put_utf8(&text, bytes, size);
    if (length)
        *length = text.length;
    return text_take(&text);
}
