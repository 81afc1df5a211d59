#include "support/encoding.h"

#include "support/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

enum { TERMINATOR_SIZE = 4 };

static const struct {
    const char *bytes;
    encoding_mark mark;
    size_t unit;
} marks[] = {
    {"\xff\xfe\0\0", {"UTF-32LE", 4}, 4}, {"\0\0\xfe\xff", {"UTF-32BE", 4}, 4},
    {"\xff\xfe", {"UTF-16LE", 2}, 2},     {"\xfe\xff", {"UTF-16BE", 2}, 2},
    {"\xef\xbb\xbf", {"UTF-8", 3}, 1},    {"", {"UTF-8", 0}, 1},
};

static size_t index_of_mark(const void *bytes, size_t size) {
    size_t i = 0;
    while (marks[i].mark.size > 0 &&
           (size < marks[i].mark.size || memcmp(bytes, marks[i].bytes, marks[i].mark.size) != 0))
        i++;
    return i;
}

encoding_mark encoding_find_mark(const void *bytes, size_t size) {
    return marks[index_of_mark(bytes, size)].mark;
}

/* Where the input is invalid, `skip` bytes become U+FFFD in UTF-8. If that is 0, it fails. */
static char *convert(const char *to, const char *from, const void *bytes, size_t size, size_t skip,
                     size_t *length) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return NULL;
    text_buffer text = {0};
    char *in = (char *)bytes;
    while (size > 0) {
        char piece[4096];
        char *out = piece;
        size_t room = sizeof piece;
        const bool is_invalid =
            iconv(converter, &in, &size, &out, &room) == (size_t)-1 && errno != E2BIG;
        text_append(&text, piece, (size_t)(out - piece));
        if (!is_invalid)
            continue;
        if (skip == 0)
            break;
        const size_t skipped = skip < size ? skip : size;
        text_puts(&text, "\xef\xbf\xbd");
        in += skipped;
        size -= skipped;
    }
    iconv_close(converter);
    if (length)
        *length = text.length;
    text_append(&text, (const char[TERMINATOR_SIZE]){0}, TERMINATOR_SIZE);
    if (size == 0 && !text.failed)
        return text_take(&text);
    text_free(&text);
    errno = size > 0 ? EILSEQ : ENOMEM;
    return NULL;
}

char *encoding_convert(const char *to, const char *from, const void *bytes, size_t size,
                       size_t *length) {
    return convert(to, from, bytes, size, 0, length);
}

static char *decode(const char *bytes, size_t size, bool replaces, size_t *length) {
    const size_t i = index_of_mark(bytes, size);
    const encoding_mark mark = marks[i].mark;
    return convert("UTF-8", mark.name, mark.size ? bytes + mark.size : bytes, size - mark.size,
                   replaces ? marks[i].unit : 0, length);
}

char *encoding_decode(const void *bytes, size_t size, size_t *length) {
    return decode(bytes, size, false, length);
}

char *encoding_to_utf8(const void *bytes, size_t size, size_t *length) {
    return decode(bytes, size, true, length);
}

char *encoding_readable(const char *string) {
    return convert("UTF-8", "UTF-8", string, strlen(string), 1, NULL);
}
