/* Text encodings, through iconv. A file's encoding is the one that its byte-order mark names, and
 * otherwise UTF-8. Line ends are kept.
 *
 * Each `char *` result is for free(), and is followed by four NULs that `*length` does not count.
 * `length` may be NULL. A result of NULL leaves the cause in errno. */
#ifndef FOIL_SUPPORT_ENCODING_H
#define FOIL_SUPPORT_ENCODING_H

#include <stddef.h>

typedef struct {
    const char *name; /* iconv's: "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE" or "UTF-32BE" */
    size_t size;      /* of the mark; 0 when there is none */
} encoding_mark;

encoding_mark encoding_find_mark(const void *bytes, size_t size);

/* Fails with EILSEQ if the bytes are not valid in `from`, or `to` lacks one of the characters. */
char *encoding_convert(const char *to, const char *from, const void *bytes, size_t size,
                       size_t *length);

/* A file's text as UTF-8 with no mark. The first fails with EILSEQ on invalid bytes. The second is
 * for text that people read, and gives U+FFFD for them. */
char *encoding_decode(const void *bytes, size_t size, size_t *length);
char *encoding_to_utf8(const void *bytes, size_t size, size_t *length);

/* The second again, for a string that is meant to be UTF-8 and has no mark, such as a path. */
char *encoding_readable(const char *string);

#endif
