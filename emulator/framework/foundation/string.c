/* NSString. Text is kept as UTF-8; lengths and indices count UTF-16 units, as Foundation's do. */
#include "emulator/framework/foundation/foundation.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENCODING_ASCII = 1, ENCODING_UTF8 = 4, ENCODING_LATIN1 = 5 };
enum { INVALID = -1, SUPPLEMENTARY = 0x10000, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00 };

struct ns_string {
    ns_object base;
    char *utf8;
};

void *constant_string_isa[CONSTANT_CLASS_WORDS];

static char *encode(char *out, uint32_t point) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int trailing = (point >= 0x80) + (point >= 0x800) + (point >= SUPPLEMENTARY);
    *out++ = (char)(leads[trailing] | point >> (6 * trailing));
    while (trailing-- > 0)
        *out++ = (char)(0x80 | (point >> (6 * trailing) & 0x3f));
    return out;
}

static bool is_surrogate(uint32_t unit, uint32_t half) {
    return unit >= half && unit < half + 0x400;
}

/* Reads one code point of zero-terminated text and steps past it. */
static int32_t decode(const char **text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, SUPPLEMENTARY};
    const unsigned char lead = (unsigned char)*(*text)++;
    if (lead < 0x80)
        return lead;
    if (lead < 0xc0 || lead >= 0xf8)
        return INVALID;
    const int trailing = 1 + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t point = lead & (0x3fU >> trailing);
    for (int i = 0; i < trailing; i++) {
        if (((unsigned char)**text & 0xc0) != 0x80)
            return INVALID;
        point = point << 6 | ((unsigned char)*(*text)++ & 0x3f);
    }
    const bool valid = point >= smallest[trailing] && point <= 0x10ffff &&
                       !is_surrogate(point, HIGH_SURROGATE) && !is_surrogate(point, LOW_SURROGATE);
    return valid ? (int32_t)point : INVALID;
}

static bool all_within(const char *text, int32_t largest) {
    while (*text != '\0') {
        const int32_t point = decode(&text);
        if (point == INVALID || point > largest)
            return false;
    }
    return true;
}

static char *utf8_from_utf16(const uint16_t *units, size_t count) {
    char *text = allocate(3 * count + 1, 1);
    char *out = text;
    for (size_t i = 0; i < count; i++) {
        uint32_t point = units[i];
        if (is_surrogate(point, HIGH_SURROGATE) && i + 1 < count)
            point = SUPPLEMENTARY + ((point - HIGH_SURROGATE) << 10) + (units[++i] - LOW_SURROGATE);
        out = encode(out, point);
    }
    return text;
}

/* clang stores a literal that is not ASCII as UTF-16. Its UTF-8 must last as long as it does. */
static const char *converted_constant(const constant_string *constant) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct conversion {
        const constant_string *constant;
        char *utf8;
    } *conversions;
    static size_t count;

    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < count && conversions[i].constant != constant)
        i++;
    if (i == count) {
        conversions = grow_by_one(conversions, count++, sizeof *conversions);
        conversions[i] = (struct conversion){
            constant, utf8_from_utf16(constant->characters, (size_t)constant->length)};
    }
    const char *utf8 = conversions[i].utf8;
    pthread_mutex_unlock(&lock);
    return utf8;
}

const char *string_utf8(const ns_string *string) {
    if (!object_is(string, &ns_constant_string_class))
        return string->utf8 != NULL ? string->utf8 : "";
    const constant_string *constant = (const constant_string *)string;
    return constant->flags == CONSTANT_STRING_ASCII ? constant->characters
                                                    : converted_constant(constant);
}

ns_string *string_new_list(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    ns_string *string = object_new(&ns_string_class);
    string->utf8 = allocate(size, 1);
    (void)vsnprintf(string->utf8, size, format, arguments);
    return string;
}

ns_string *string_new_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ns_string *string = string_new_list(format, arguments);
    va_end(arguments);
    return string;
}

ns_string *string_new(const char *utf8) {
    return string_new_format("%s", utf8);
}

static void destroy(void *object) {
    free(((ns_string *)object)->utf8);
}

static void require_known_encoding(RECEIVER(const ns_string), uint64_t encoding) {
    REQUIRE(encoding == ENCODING_ASCII || encoding == ENCODING_UTF8 || encoding == ENCODING_LATIN1,
            "Foil's strings know ASCII, UTF-8 and Latin-1, not encoding %llu",
            (unsigned long long)encoding);
}

/* Gives nil for bytes that are not UTF-8 when they should be. Foundation reads the upper half of
 * "ASCII" as Latin-1. */
static ns_string *init_with_bytes(RECEIVER(ns_string), const char *bytes, uint64_t length,
                                  uint64_t encoding) {
    require_known_encoding(self, cmd, encoding);
    REQUIRE_ARRAY(bytes, length);
    REQUIRE(!object_is(self, &ns_constant_string_class) && self->utf8 == NULL,
            "the string is already initialised");
    self->utf8 = allocate(length + 1, encoding == ENCODING_UTF8 ? 1 : 2);
    char *out = self->utf8;
    for (uint64_t i = 0; i < length; i++)
        if (encoding == ENCODING_UTF8)
            *out++ = bytes[i];
        else
            out = encode(out, (unsigned char)bytes[i]);
    if (!all_within(self->utf8, INT32_MAX)) {
        object_release(self);
        return NULL;
    }
    return self;
}

static ns_string *init_no_copy(RECEIVER(ns_string), char *bytes, uint64_t length, uint64_t encoding,
                               unsigned char free_when_done) {
    ns_string *string = init_with_bytes(self, cmd, bytes, length, encoding);
    if (string != NULL && free_when_done)
        free(bytes);
    return string;
}

static ns_string *init_with_c_string(RECEIVER(ns_string), const char *text, uint64_t encoding) {
    REQUIRE_POINTER(text);
    return init_with_bytes(self, cmd, text, strlen(text), encoding);
}

static ns_string *init_with_utf8(RECEIVER(ns_string), const char *text) {
    return init_with_c_string(self, cmd, text, ENCODING_UTF8);
}

static ns_string *init_with_string(RECEIVER(ns_string), const ns_string *string) {
    REQUIRE_KIND(string, ns_string_class);
    return init_with_utf8(self, cmd, string_utf8(string));
}

static ns_string *empty_string(CLASS_RECEIVER) {
    return object_autorelease(string_new(""));
}

static ns_string *with_c_string(CLASS_RECEIVER, const char *text, uint64_t encoding) {
    return object_autorelease(
        init_with_c_string(object_new(&ns_string_class), cmd, text, encoding));
}

static ns_string *with_utf8(CLASS_RECEIVER, const char *text) {
    return with_c_string(self, cmd, text, ENCODING_UTF8);
}

static ns_string *with_string(CLASS_RECEIVER, const ns_string *string) {
    REQUIRE_KIND(string, ns_string_class);
    return object_lend(string);
}

static const char *get_utf8(RECEIVER(ns_string)) {
    return string_utf8(self);
}

static const char *get_c_string(RECEIVER(ns_string), uint64_t encoding) {
    require_known_encoding(self, cmd, encoding);
    const char *text = string_utf8(self);
    if (encoding == ENCODING_UTF8 || all_within(text, 0x7f))
        return text;
    if (encoding == ENCODING_ASCII || !all_within(text, 0xff))
        return NULL;
    ns_string *holder = object_autorelease(string_new(text));
    char *out = holder->utf8;
    while (*text != '\0')
        *out++ = (char)decode(&text);
    *out = '\0';
    return holder->utf8;
}

static uint64_t get_byte_length(RECEIVER(ns_string), uint64_t encoding) {
    const char *text = get_c_string(self, cmd, encoding);
    return text != NULL ? strlen(text) : 0;
}

static uint64_t count_units(const char *text, const char *end) {
    uint64_t units = 0;
    while (text < end)
        units += decode(&text) >= SUPPLEMENTARY ? 2 : 1;
    return units;
}

static uint64_t get_length(RECEIVER(const ns_string)) {
    const char *text = string_utf8(self);
    return count_units(text, text + strlen(text));
}

static uint16_t character_at(RECEIVER(ns_string), uint64_t index) {
    const char *text = string_utf8(self);
    for (uint64_t at = 0; *text != '\0'; at++) {
        int32_t point = decode(&text);
        if (point >= SUPPLEMENTARY) {
            point -= SUPPLEMENTARY;
            if (at++ == index)
                return (uint16_t)(HIGH_SURROGATE + (point >> 10));
            point = LOW_SURROGATE + (point & 0x3ff);
        }
        if (at == index)
            return (uint16_t)point;
    }
    fail_assertion(self, cmd, "index %llu is past the end", (unsigned long long)index);
}

static bool is_equal(RECEIVER(ns_string), const ns_string *other) {
    return object_is(other, &ns_string_class) && strcmp(string_utf8(self), string_utf8(other)) == 0;
}

static uint64_t hash(RECEIVER(ns_string)) {
    uint64_t value = 0;
    for (const char *text = string_utf8(self); *text != '\0'; text++)
        value = value * 257 + (unsigned char)*text;
    return value;
}

static ns_string *append(RECEIVER(ns_string), const ns_string *suffix) {
    REQUIRE_KIND(suffix, ns_string_class);
    return object_autorelease(string_new_format("%s%s", string_utf8(self), string_utf8(suffix)));
}

static ns_range range_of(RECEIVER(ns_string), const ns_string *part, uint64_t options) {
    enum { LITERAL_SEARCH = 2 };
    REQUIRE_KIND(part, ns_string_class);
    REQUIRE(options == 0 || options == LITERAL_SEARCH, "Foil's strings search only literally");
    const char *text = string_utf8(self);
    const uint64_t length = get_length(part, cmd);
    const char *found = length > 0 ? strstr(text, string_utf8(part)) : NULL;
    return found != NULL ? (ns_range){count_units(text, found), length} : (ns_range){INT64_MAX, 0};
}

static ns_string *describe(RECEIVER(ns_string)) {
    return self;
}

class_spec ns_string_class = {
    .name = "NSString",
    .size = sizeof(ns_string),
    .destroy = destroy,
    .class_methods =
        (const method_spec[]){
            METHOD("string", "@#:", empty_string),
            METHOD("stringWithUTF8String:", "@#:*", with_utf8),
            METHOD("stringWithCString:encoding:", "@#:*Q", with_c_string),
            METHOD("stringWithString:", "@#:@", with_string),
            {0},
        },
    .methods =
        (const method_spec[]){
            METHOD("initWithUTF8String:", "@@:*", init_with_utf8),
            METHOD("initWithCString:encoding:", "@@:*Q", init_with_c_string),
            METHOD("initWithString:", "@@:@", init_with_string),
            METHOD("initWithBytes:length:encoding:", "@@:^vQQ", init_with_bytes),
            METHOD("initWithBytesNoCopy:length:encoding:freeWhenDone:", "@@:^vQQB", init_no_copy),
            METHOD("UTF8String", "*@:", get_utf8),
            METHOD("fileSystemRepresentation", "*@:", get_utf8),
            METHOD("cStringUsingEncoding:", "*@:Q", get_c_string),
            METHOD("lengthOfBytesUsingEncoding:", "Q@:Q", get_byte_length),
            METHOD("length", "Q@:", get_length),
            METHOD("characterAtIndex:", "S@:Q", character_at),
            METHOD("isEqual:", "B@:@", is_equal),
            METHOD("isEqualToString:", "B@:@", is_equal),
            METHOD("hash", "Q@:", hash),
            METHOD("stringByAppendingString:", "@@:@", append),
            METHOD("rangeOfString:options:", RANGE_ENCODING "@:@Q", range_of),
            METHOD("description", "@@:", describe),
            {0},
        },
};

class_spec ns_constant_string_class = {
    .name = "NSConstantString",
    .super = &ns_string_class,
    .size = sizeof(ns_string),
};
