/* NSString's storage, encodings and files. Text is kept as valid UTF-8, while lengths and indices
 * count UTF-16 units, as Foundation's do. The two agree for ASCII. Other strings remember the last
 * place that was converted, so that a walk along one takes linear time. */
#include "emulator/framework/foundation/foundation.h"

#include "support/encoding.h"
#include "support/hash.h"
#include "support/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SUPPLEMENTARY = 0x10000, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00 };

struct ns_string {
    ns_object base;
    text_buffer text;
    size_t length;
    atomic_uint_fast64_t cursor; /* an index in the high half, and its offset in the low */
};

void *constant_string_isa[CONSTANT_CLASS_WORDS];

/* UTF-8 */

uint32_t utf8_next(const char **text) {
    const unsigned char lead = (unsigned char)*(*text)++;
    const int trailing = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t point = trailing == 0 ? lead : lead & (0x3fU >> trailing);
    for (int i = 0; i < trailing; i++)
        point = point << 6 | ((unsigned char)*(*text)++ & 0x3f);
    return point;
}

void utf8_append(text_buffer *text, uint32_t point) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    point = point >= HIGH_SURROGATE && point < LOW_SURROGATE + 0x400 ? 0xfffd : point;
    int trailing = (point >= 0x80) + (point >= 0x800) + (point >= SUPPLEMENTARY);
    text_putc(text, (char)(leads[trailing] | point >> (6 * trailing)));
    while (trailing-- > 0)
        text_putc(text, (char)(0x80 | (point >> (6 * trailing) & 0x3f)));
}

/* How many UTF-16 units start at this byte. */
static size_t units_at(const char *byte) {
    const unsigned char value = (unsigned char)*byte;
    return (size_t)((value & 0xc0) != 0x80) + (value >= 0xf0);
}

static size_t count_units(const char *text, size_t size) {
    size_t units = 0;
    for (size_t i = 0; i < size; i++)
        units += units_at(text + i);
    return units;
}

static bool is_ascii(const char *bytes, size_t size) {
    unsigned char all = 0;
    for (size_t i = 0; i < size; i++)
        all |= (unsigned char)bytes[i];
    return all < 0x80;
}

static locale_t unicode;

static void open_locale(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (unicode == NULL)
        fatal("the C library has no locale C.UTF-8");
}

locale_t unicode_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_locale);
    return unicode;
}

/* Storage */

void string_append(ns_string *string, const char *utf8, size_t size) {
    string_splice(string, string->text.length, string->text.length, utf8, size);
}

void string_splice(ns_string *string, size_t start, size_t end, const char *utf8, size_t size) {
    text_buffer *text = &string->text;
    text_buffer rest = {0};
    string->length += count_units(utf8, size) - count_units(text_string(text) + start, end - start);
    if (end < text->length || (uintptr_t)utf8 - (uintptr_t)text->data < text->capacity) {
        text_append(&rest, utf8, size);
        text_append(&rest, text_string(text) + end, text->length - end);
        utf8 = text_string(&rest);
        size = rest.length;
    }
    text_truncate(text, start);
    text_append(text, utf8, size);
    if (text->failed || rest.failed)
        fatal("out of memory");
    text_free(&rest);
    string->cursor = 0;
}

static void append_characters(ns_string *string, const unichar *units, size_t count) {
    text_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t point = units[i];
        if (point >> 10 == HIGH_SURROGATE >> 10 && i + 1 < count &&
            units[i + 1] >> 10 == LOW_SURROGATE >> 10)
            point = SUPPLEMENTARY + ((point - HIGH_SURROGATE) << 10) + (units[++i] - LOW_SURROGATE);
        utf8_append(&text, point);
    }
    string_append(string, text_string(&text), text.length);
    text_free(&text);
}

/* The string that has the fields above, or NULL for a constant of ASCII. clang stores any other
 * constant as UTF-16, and its UTF-8 must last as long as it does. */
static ns_string *storage_of(const ns_string *string) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static table converted;
    const constant_string *constant = (const constant_string *)string;
    if (constant->isa != constant_string_isa)
        return (ns_string *)string;
    if (constant->flags == CONSTANT_STRING_ASCII)
        return NULL;
    pthread_mutex_lock(&lock);
    void **slot = must_have(table_slot(NULL, &converted, (uintptr_t)constant, 0));
    if (*slot == NULL) {
        object_make_immortal(*slot = object_new(&ns_string_class));
        append_characters(*slot, constant->characters, (size_t)constant->length);
    }
    ns_string *storage = *slot;
    pthread_mutex_unlock(&lock);
    return storage;
}

const char *string_utf8(const ns_string *string) {
    const ns_string *storage = storage_of(string);
    return storage != NULL ? text_string(&storage->text)
                           : ((const constant_string *)string)->characters;
}

size_t string_size(const ns_string *string) {
    const ns_string *storage = storage_of(string);
    return storage != NULL ? storage->text.length : string_length(string);
}

size_t string_length(const ns_string *string) {
    const constant_string *constant = (const constant_string *)string;
    return constant->isa == constant_string_isa ? (size_t)constant->length : string->length;
}

typedef struct {
    size_t index, offset;
} position;

/* The last start of a character that is at or before both limits. */
static position locate(const ns_string *string, size_t index, size_t offset) {
    ns_string *storage = storage_of(string);
    if (storage == NULL || storage->length == storage->text.length)
        return (position){offset == SIZE_MAX ? index : offset, offset == SIZE_MAX ? index : offset};
    const char *text = storage->text.data;
    const uint64_t cursor = atomic_load_explicit(&storage->cursor, memory_order_relaxed);
    position at = {cursor >> 32, cursor & UINT32_MAX};
    while (at.index > index || at.offset > offset)
        at.index -= units_at(text + --at.offset);
    while (at.offset < storage->text.length && at.offset < offset &&
           at.index + units_at(text + at.offset) <= index) {
        const char *next = text + at.offset;
        at.index += utf8_next(&next) >= SUPPLEMENTARY ? 2 : 1;
        at.offset = (size_t)(next - text);
    }
    if (at.offset <= UINT32_MAX)
        atomic_store_explicit(&storage->cursor, at.index << 32 | at.offset, memory_order_relaxed);
    return at;
}

size_t string_offset(const ns_string *string, size_t index) {
    return locate(string, index, SIZE_MAX).offset;
}

size_t string_index(const ns_string *string, size_t offset) {
    return locate(string, SIZE_MAX, offset).index;
}

ns_string *string_of(const char *utf8, size_t size) {
    ns_string *string = object_new(&ns_string_class);
    string_append(string, utf8, size);
    return object_autorelease(string);
}

ns_string *string_new(const char *utf8) {
    ns_string *string = object_new(&ns_string_class);
    char *valid = is_ascii(utf8, strlen(utf8)) ? NULL : must_have(encoding_readable(utf8));
    utf8 = valid != NULL ? valid : utf8;
    string_append(string, utf8, strlen(utf8));
    free(valid);
    return string;
}

ns_string *string_new_list(const char *format, va_list arguments) {
    text_buffer text = {0};
    text_vprintf(&text, format, arguments);
    ns_string *string = string_new(text_string(&text));
    text_free(&text);
    return string;
}

ns_string *string_new_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ns_string *string = string_new_list(format, arguments);
    va_end(arguments);
    return string;
}

/* Encodings */

static const struct encoding {
    uint64_t code;
    const char *name; /* iconv's */
    size_t longest_unit;
} encodings[] = {
    {NSUTF8StringEncoding, "UTF-8", 3},
    {NSASCIIStringEncoding, "ASCII", 1},
    {NSISOLatin1StringEncoding, "ISO-8859-1", 1},
    {NSWindowsCP1252StringEncoding, "CP1252", 1},
    {NSMacOSRomanStringEncoding, "MACINTOSH", 1},
    {NSUTF16StringEncoding, "UTF-16", 2},
    {NSUTF16BigEndianStringEncoding, "UTF-16BE", 2},
    {NSUTF16LittleEndianStringEncoding, "UTF-16LE", 2},
    {NSUTF32StringEncoding, "UTF-32", 4},
    {NSUTF32BigEndianStringEncoding, "UTF-32BE", 4},
    {NSUTF32LittleEndianStringEncoding, "UTF-32LE", 4},
};

static const struct encoding *find_encoding(RECEIVER(const ns_string), uint64_t code) {
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++)
        if (encodings[i].code == code)
            return &encodings[i];
    raise_exception(self, cmd, NSInvalidArgumentException, "Foil does not know the encoding %llu",
                    (unsigned long long)code);
}

static bool extends_ascii(const struct encoding *encoding) {
    return encoding->code == NSUTF8StringEncoding || encoding->longest_unit == 1;
}

/* Gives nil for bytes that are not in the encoding. Foundation reads the upper half of "ASCII" as
 * Latin-1. */
static ns_string *init_with_bytes(RECEIVER(ns_string), const char *bytes, uint64_t length,
                                  uint64_t code) {
    const struct encoding *encoding =
        find_encoding(self, cmd, code == NSASCIIStringEncoding ? NSISOLatin1StringEncoding : code);
    ENSURE_ITEMS(bytes, length);
    REQUIRE(storage_of(self) == self && self->length == 0, "the string is already initialised");
    if (length == 0 || (extends_ascii(encoding) && is_ascii(bytes, length))) {
        string_append(self, length > 0 ? bytes : "", length);
        return self;
    }
    size_t size = 0;
    char *utf8 = encoding_convert("UTF-8", encoding->name, bytes, length, &size);
    if (utf8 == NULL)
        return abandon(self);
    string_append(self, utf8, size);
    free(utf8);
    return self;
}

static ns_string *init_no_copy(RECEIVER(ns_string), char *bytes, uint64_t length, uint64_t encoding,
                               bool frees) {
    ns_string *string = init_with_bytes(self, cmd, bytes, length, encoding);
    if (string != NULL && frees)
        free(bytes);
    return string;
}

static ns_string *init_with_c_string(RECEIVER(ns_string), const char *text, uint64_t encoding) {
    ENSURE(text != NULL, "text must not be NULL");
    return init_with_bytes(self, cmd, text, strlen(text), encoding);
}

/* Data may be a file's, so a byte-order mark is not part of the text. */
static ns_string *init_with_data(RECEIVER(ns_string), const ns_data *data, uint64_t encoding) {
    if (data == NULL || data->size == 0)
        return self;
    const encoding_mark mark = encoding_find_mark(data->bytes, data->size);
    const size_t skipped =
        encoding == NSUTF8StringEncoding && strcmp(mark.name, "UTF-8") == 0 ? mark.size : 0;
    return init_with_bytes(self, cmd, data->bytes + skipped, data->size - skipped, encoding);
}

static ns_string *init_with_characters(RECEIVER(ns_string), const unichar *characters,
                                       uint64_t length) {
    ENSURE_ITEMS(characters, length);
    append_characters(self, characters, length);
    return self;
}

static ns_string *init_with_string(RECEIVER(ns_string), const ns_string *string) {
    string_append(self, string_utf8(string), string_size(string));
    return self;
}

static ns_string *copy_as(RECEIVER(ns_string), IGNORED void *zone, const class_spec *kind) {
    if (kind == &ns_string_class && !object_is(self, &ns_mutable_string_class))
        return object_retain(self);
    return init_with_string(object_new(kind), cmd, self);
}

static ns_string *not_text(const void *place, ns_error **error) {
    errno = EILSEQ;
    (void)file_failure(place, READING, error);
    return NULL;
}

static ns_string *init_with_file(RECEIVER(ns_string), const void *place, uint64_t encoding,
                                 ns_error **error) {
    ns_data *data = data_read(place, error);
    if (data == NULL)
        return abandon(self);
    self = init_with_data(self, cmd, data, encoding);
    object_release(data);
    return self != NULL ? self : not_text(place, error);
}

static ns_string *init_with_any_file(RECEIVER(ns_string), const void *place, uint64_t *used,
                                     ns_error **error) {
    ns_data *data = data_read(place, error);
    if (data == NULL)
        return abandon(self);
    const char *name = encoding_find_mark(data->bytes, data->size).name;
    const uint64_t encoding = strcmp(name, "UTF-8") == 0         ? NSUTF8StringEncoding
                              : text_starts_with(name, "UTF-16") ? NSUTF16StringEncoding
                                                                 : NSUTF32StringEncoding;
    if (used != NULL)
        *used = encoding;
    self = init_with_data(self, cmd, data, encoding);
    object_release(data);
    return self != NULL ? self : not_text(place, error);
}

/* NULL if the encoding lacks a character. NULs follow the bytes. */
static ns_data *new_encoded(RECEIVER(const ns_string), uint64_t encoding) {
    size_t size = 0;
    char *bytes = encoding_convert(find_encoding(self, cmd, encoding)->name, "UTF-8",
                                   string_utf8(self), string_size(self), &size);
    return bytes != NULL ? data_new_adopting(bytes, size) : NULL;
}

static ns_data *encoded_data(RECEIVER(const ns_string), uint64_t encoding) {
    return object_autorelease(new_encoded(self, cmd, encoding));
}

/* A lossy conversion gives "?" for each character that the encoding lacks. */
static ns_data *encoded_or_marked(RECEIVER(const ns_string), uint64_t encoding, bool is_lossy) {
    ns_data *whole = encoded_data(self, cmd, encoding);
    if (whole != NULL || !is_lossy)
        return whole;
    ns_string *marked = string_of("", 0);
    for (const char *at = string_utf8(self), *end = at + string_size(self); at < end;) {
        const char *start = at;
        (void)utf8_next(&at);
        const size_t size = (size_t)(at - start);
        const bool fits = encoded_data(string_of(start, size), cmd, encoding) != NULL;
        string_append(marked, fits ? start : "?", fits ? size : 1);
    }
    return encoded_data(marked, cmd, encoding);
}

static bool is_stored_as(RECEIVER(const ns_string), uint64_t encoding) {
    return encoding == NSUTF8StringEncoding || (extends_ascii(find_encoding(self, cmd, encoding)) &&
                                                string_size(self) == string_length(self));
}

/* The result outlives any change to a mutable string. */
static const char *c_string(RECEIVER(const ns_string), uint64_t encoding) {
    if (is_stored_as(self, cmd, encoding) && !object_is(self, &ns_mutable_string_class))
        return string_utf8(self);
    const ns_data *data = encoded_data(self, cmd, encoding);
    return data != NULL ? data->bytes : NULL;
}

static bool get_c_string(RECEIVER(const ns_string), char *buffer, uint64_t capacity,
                         uint64_t encoding) {
    const size_t end = extends_ascii(find_encoding(self, cmd, encoding))
                           ? 1
                           : find_encoding(self, cmd, encoding)->longest_unit;
    ns_data *data = new_encoded(self, cmd, encoding);
    const bool fits = data != NULL && data->size + end <= capacity;
    if (fits)
        memcpy(buffer, data->bytes, data->size + end);
    object_release(data);
    return fits;
}

static uint64_t longest_byte_length(RECEIVER(const ns_string), uint64_t encoding) {
    return string_length(self) * find_encoding(self, cmd, encoding)->longest_unit;
}

static uint64_t byte_length(RECEIVER(const ns_string), uint64_t encoding) {
    if (is_stored_as(self, cmd, encoding))
        return string_size(self);
    if (encoding == NSUTF16StringEncoding || encoding == NSUTF32StringEncoding) /* with no mark */
        encoding = encoding == NSUTF16StringEncoding ? NSUTF16LittleEndianStringEncoding
                                                     : NSUTF32LittleEndianStringEncoding;
    const ns_data *data = encoded_data(self, cmd, encoding);
    return data != NULL ? data->size : 0;
}

static bool write_to_file(RECEIVER(const ns_string), const void *place, bool is_atomic,
                          uint64_t encoding, ns_error **error) {
    ns_data *data = new_encoded(self, cmd, encoding);
    const bool is_written =
        data != NULL ? data_write(data, place, is_atomic ? NSDataWritingAtomic : 0, error)
                     : file_failure(place, WRITING, error);
    object_release(data);
    return is_written;
}

/* Characters */

static uint64_t get_length(RECEIVER(const ns_string)) {
    return string_length(self);
}

static unichar character_at(RECEIVER(const ns_string), uint64_t index) {
    ensure_index(self, cmd, index, string_length(self));
    const position at = locate(self, index, SIZE_MAX);
    const char *text = string_utf8(self) + at.offset;
    const uint32_t point = utf8_next(&text);
    if (point < SUPPLEMENTARY)
        return (unichar)point;
    return (unichar)(at.index == index ? HIGH_SURROGATE + ((point - SUPPLEMENTARY) >> 10)
                                       : LOW_SURROGATE + (point & 0x3ff));
}

static void get_characters(RECEIVER(const ns_string), unichar *buffer, ns_range range) {
    ensure_range(self, cmd, range, string_length(self));
    for (size_t i = 0; i < range.length; i++)
        buffer[i] = character_at(self, cmd, range.location + i);
}

static bool is_equal(RECEIVER(const ns_string), const ns_string *other) {
    return object_is(other, &ns_string_class) && string_size(self) == string_size(other) &&
           memcmp(string_utf8(self), string_utf8(other), string_size(self)) == 0;
}

static uint64_t hash(RECEIVER(const ns_string)) {
    return hash_bytes(string_utf8(self), string_size(self));
}

static void destroy(void *object) {
    text_free(&((ns_string *)object)->text);
}

class_spec ns_string_class = {.name = "NSString", .size = sizeof(ns_string), .destroy = destroy};

class_spec ns_mutable_string_class = {
    .name = "NSMutableString", .super = &ns_string_class, .size = sizeof(ns_string)};

__attribute__((constructor(102))) static void register_constant_class(void) {
    static class_spec constant_class = {.name = "NSConstantString",
                                        .super = &ns_string_class,
                                        .is_static = true,
                                        .storage = constant_string_isa};
    (void)class_register(&constant_class);
}

#include "methods/foundation/string.inc"
