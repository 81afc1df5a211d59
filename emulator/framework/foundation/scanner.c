/* NSScanner, and the numbers that a string starts with. Both read decimal numbers in C's locale,
 * and clamp an integer that is too large. */
#include "emulator/framework/foundation/foundation.h"

#include "support/number.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ns_object base;
    ns_string *string;
    ns_character_set *skipped;
    size_t offset;
    bool is_case_sensitive;
} ns_scanner;

static const char *skip(const char *text, const ns_character_set *set) {
    for (const char *next = text; set != NULL && *text != '\0'; text = next)
        if (!character_set_has(set, utf8_next(&next)))
            break;
    return text;
}

/* strtod also takes hexadecimal, "inf" and "nan", so it is shown only what may be decimal. */
static double read_real(const char *text, const char **end) {
    char *decimal = must_have(strndup(text, strspn(text, "+-.0123456789eE")));
    const char *stop = NULL;
    const double value = number_scan(decimal, &stop);
    *end = text + (stop - decimal);
    free(decimal);
    return value;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

static const char *start_of_number(const ns_string *string) {
    return skip(string_utf8(string), character_set_of_white_space());
}

static int64_t integer_value(RECEIVER(const ns_string), int64_t least, int64_t most) {
    return clamp(strtoll(start_of_number(self), NULL, 10), least, most);
}

static double double_value(RECEIVER(const ns_string)) {
    const char *end = NULL;
    return read_real(start_of_number(self), &end);
}

static bool bool_value(RECEIVER(const ns_string)) {
    const char *text = start_of_number(self);
    text += *text == '+' || *text == '-';
    text += strspn(text, "0");
    return *text != '\0' && strchr("YyTt123456789", *text) != NULL;
}

static ns_scanner *init_with_string(RECEIVER(ns_scanner), const ns_string *string) {
    property_store(&self->string, object_clone(string));
    return self;
}

static uint64_t location(RECEIVER(const ns_scanner)) {
    return string_index(self->string, self->offset);
}

static void set_location(RECEIVER(ns_scanner), uint64_t index) {
    ensure_range(self, cmd, NSMakeRange(index, 0), string_length(self->string));
    self->offset = string_offset(self->string, index);
}

/* What is left, after the characters to be skipped. A scan that fails does not move. */
static byte_span rest_of(const ns_scanner *scanner) {
    const char *text = string_utf8(scanner->string);
    return (byte_span){(size_t)(skip(text + scanner->offset, scanner->skipped) - text),
                       string_size(scanner->string)};
}

static bool is_at_end(RECEIVER(const ns_scanner)) {
    const byte_span rest = rest_of(self);
    return rest.start == rest.end;
}

static bool take(ns_scanner *scanner, size_t start, size_t end, ns_string **result) {
    if (start == end)
        return false;
    if (result != NULL)
        *result = string_of(string_utf8(scanner->string) + start, end - start);
    scanner->offset = end;
    return true;
}

static uint64_t options_of(const ns_scanner *scanner) {
    return scanner->is_case_sensitive ? 0 : NSCaseInsensitiveSearch;
}

static bool scan_string(RECEIVER(ns_scanner), const ns_string *string, ns_string **result) {
    byte_span span = rest_of(self);
    return string_find(self->string, string, options_of(self) | NSAnchoredSearch, &span) &&
           take(self, span.start, span.end, result);
}

static bool scan_members(RECEIVER(ns_scanner), const ns_character_set *set, ns_string **result) {
    const char *text = string_utf8(self->string);
    const size_t start = rest_of(self).start;
    return take(self, start, (size_t)(skip(text + start, set) - text), result);
}

static bool scan_up_to(RECEIVER(ns_scanner), const void *pattern, ns_string **result) {
    const byte_span rest = rest_of(self);
    byte_span found = rest;
    const bool is_found = string_find(self->string, pattern, options_of(self), &found);
    return take(self, rest.start, is_found ? found.start : rest.end, result);
}

/* The type is a letter of @encode. */
static bool scan_number(RECEIVER(ns_scanner), void *result, char type, int base) {
    const size_t start = rest_of(self).start;
    const char *text = string_utf8(self->string) + start;
    const char *end = text;
    union {
        int i;
        unsigned u;
        int64_t q;
        uint64_t uq;
        float f;
        double d;
    } value = {0};
    if (skip(text, character_set_of_white_space()) != text ||
        (*text == '-' && (type == 'I' || type == 'Q')))
        return false;
    if (type == 'I' || type == 'Q')
        value.uq = strtoull(text, (char **)&end, base);
    else if (type == 'i' || type == 'q')
        value.q = strtoll(text, (char **)&end, base);
    else
        value.d = read_real(text, &end);
    switch (type) {
    case 'I': value.u = value.uq < UINT_MAX ? (unsigned)value.uq : UINT_MAX; break;
    case 'i': value.i = (int)clamp(value.q, INT_MIN, INT_MAX); break;
    case 'f': value.f = (float)value.d; break;
    }
    if (result != NULL && end != text)
        memcpy(result, &value, strchr("iIf", type) != NULL ? sizeof value.i : sizeof value.q);
    return take(self, start, start + (size_t)(end - text), NULL);
}

static void set_defaults(void *object) {
    ns_scanner *self = object;
    self->string = (ns_string *)STRING("");
    self->skipped = character_set_of_white_space();
}

class_spec ns_scanner_class = {
    .name = "NSScanner", .size = sizeof(ns_scanner), .set_defaults = set_defaults};

#include "methods/foundation/scanner.inc"
