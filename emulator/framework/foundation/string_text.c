/* Comparing, searching, cutting and editing strings. The work is done on spans of UTF-8, and only
 * what goes in and out is counted in UTF-16. */
#include "emulator/framework/foundation/foundation.h"

#include <string.h>
#include <wctype.h>

#define DIGITS "0123456789"

static byte_span whole(const ns_string *string) {
    return (byte_span){0, string_size(string)};
}

static byte_span span_of(RECEIVER(const ns_string), ns_range range) {
    ensure_range(self, cmd, range, string_length(self));
    const size_t start = string_offset(self, range.location);
    return (byte_span){start, string_offset(self, NSMaxRange(range))};
}

static ns_string *cut(const ns_string *string, size_t start, size_t end) {
    return string_of(string_utf8(string) + start, end - start);
}

static void ensure_options(RECEIVER(const ns_string), uint64_t options) {
    const uint64_t unknown =
        options & ~(uint64_t)(NSCaseInsensitiveSearch | NSLiteralSearch | NSBackwardsSearch |
                              NSAnchoredSearch | NSNumericSearch);
    ENSURE(unknown == 0, "Foil's strings lack the option %llu", (unsigned long long)unknown);
}

static uint32_t next_folded(const char **text, uint64_t options) {
    const uint32_t point = utf8_next(text);
    return options & NSCaseInsensitiveSearch ? towlower_l(point, unicode_locale()) : point;
}

/* Comparing */

/* Compares the runs of digits by value, and steps past them. */
static int compare_numbers(const char **a, const char **b) {
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    const size_t a_size = strspn(*a, DIGITS);
    const size_t b_size = strspn(*b, DIGITS);
    const int order = a_size == b_size ? memcmp(*a, *b, a_size) : a_size < b_size ? -1 : 1;
    *a += a_size;
    *b += b_size;
    return order;
}

static int64_t compare(RECEIVER(const ns_string), const ns_string *other, uint64_t options) {
    ensure_options(self, cmd, options);
    const char *a = string_utf8(self);
    const char *b = string_utf8(other);
    const char *a_end = a + string_size(self);
    const char *b_end = b + string_size(other);
    int order = 0;
    while (order == 0 && a < a_end && b < b_end)
        order = (options & NSNumericSearch) && strspn(a, DIGITS) > 0 && strspn(b, DIGITS) > 0
                    ? compare_numbers(&a, &b)
                    : (int)next_folded(&a, options) - (int)next_folded(&b, options);
    order = order != 0 ? order : (a < a_end) - (b < b_end);
    return (order > 0) - (order < 0);
}

/* Searching */

/* The end of a match that starts at `at`, or NULL. */
static const char *match(const char *at, const char *end, const void *pattern, uint64_t options) {
    if (object_is(pattern, &ns_character_set_class))
        return character_set_has(pattern, utf8_next(&at)) ? at : NULL;
    const char *wanted = string_utf8(pattern);
    const char *wanted_end = wanted + string_size(pattern);
    if (wanted == wanted_end)
        return NULL;
    while (wanted < wanted_end)
        if (at == end || next_folded(&at, options) != next_folded(&wanted, options))
            return NULL;
    return at;
}

bool string_find(const ns_string *string, const void *pattern, uint64_t options, byte_span *span) {
    const char *text = string_utf8(string);
    const bool is_backwards = options & NSBackwardsSearch;
    const bool is_anchored = options & NSAnchoredSearch;
    /* No character is longer than four bytes, which bounds where an anchored match can start. */
    const size_t longest = object_is(pattern, &ns_string_class) ? 4 * string_length(pattern) : 4;
    for (size_t i = 0; i < span->end - span->start; i++) {
        if (is_anchored && i > (is_backwards ? longest : 0))
            break;
        const char *at = text + (is_backwards ? span->end - 1 - i : span->start + i);
        const char *end =
            (*at & 0xc0) != 0x80 ? match(at, text + span->end, pattern, options) : NULL;
        if (end != NULL && (!is_anchored || !is_backwards || end == text + span->end)) {
            *span = (byte_span){(size_t)(at - text), (size_t)(end - text)};
            return true;
        }
    }
    return false;
}

static bool contains(RECEIVER(const ns_string), const ns_string *part, uint64_t options) {
    byte_span span = whole(self);
    return string_find(self, part, options, &span);
}

static ns_range range_within(RECEIVER(const ns_string), const void *pattern, uint64_t options,
                             ns_range range) {
    ensure_options(self, cmd, options);
    byte_span span = span_of(self, cmd, range);
    if (!string_find(self, pattern, options, &span))
        return NSMakeRange(NSNotFound, 0);
    const size_t location = string_index(self, span.start);
    return NSMakeRange(location, string_index(self, span.end) - location);
}

static ns_range range_of(RECEIVER(const ns_string), const void *pattern, uint64_t options) {
    return range_within(self, cmd, pattern, options, NSMakeRange(0, string_length(self)));
}

/* Cutting */

static ns_string *substring(RECEIVER(const ns_string), ns_range range) {
    static const char lone_half[] = "\uFFFD";
    const byte_span span = span_of(self, cmd, range);
    const bool cuts_first = range.length > 0 && string_index(self, span.start) != range.location;
    const bool cuts_last = range.length > 0 && string_index(self, span.end) != NSMaxRange(range);
    ns_string *part = cut(self, span.start, span.end);
    enum { PAIR_SIZE = 4 };
    if (cuts_first)
        string_splice(part, 0, PAIR_SIZE, lone_half, strlen(lone_half));
    if (cuts_last)
        string_append(part, lone_half, strlen(lone_half));
    return part;
}

static ns_string *substring_from(RECEIVER(const ns_string), uint64_t index) {
    const size_t length = string_length(self);
    return substring(self, cmd, NSMakeRange(index, index <= length ? length - index : 0));
}

static ns_string *substring_to(RECEIVER(const ns_string), uint64_t index) {
    return substring(self, cmd, NSMakeRange(0, index));
}

static ns_array *split(RECEIVER(const ns_string), const void *separator) {
    ns_array *parts = array_new();
    void *pool = pool_push();
    size_t start = 0;
    for (byte_span found = whole(self); string_find(self, separator, 0, &found);) {
        array_adopt(parts, object_retain(cut(self, start, found.start)));
        start = found.end;
        found = (byte_span){start, string_size(self)};
    }
    array_adopt(parts, object_retain(cut(self, start, string_size(self))));
    object_release(pool);
    return object_autorelease(parts);
}

static void visit_lines(RECEIVER(const ns_string), const block *visit) {
    const ns_string *fixed = object_autorelease(object_clone(self));
    bool stop = false;
    for (const char *line = string_utf8(fixed); *line != '\0' && !stop;) {
        const size_t size = strcspn(line, "\r\n");
        BLOCK_FUNCTION(visit, ns_string *, bool *)(visit, string_of(line, size), &stop);
        line += size;
        line += text_starts_with(line, "\r\n") ? 2 : *line != '\0';
    }
}

static ns_string *by_trimming(RECEIVER(const ns_string), const ns_character_set *set) {
    byte_span kept = whole(self);
    for (byte_span found = kept; string_find(self, set, NSAnchoredSearch, &found); found = kept)
        kept.start = found.end;
    for (byte_span found = kept;
         string_find(self, set, NSAnchoredSearch | NSBackwardsSearch, &found); found = kept)
        kept.end = found.start;
    return cut(self, kept.start, kept.end);
}

typedef enum { LOWER_CASE, UPPER_CASE, TITLE_CASE } letter_case;

static ns_string *with_case(RECEIVER(const ns_string), letter_case wanted) {
    const locale_t locale = unicode_locale();
    text_buffer text = {0};
    bool starts_word = true;
    for (const char *at = string_utf8(self); at < string_utf8(self) + string_size(self);) {
        const uint32_t point = utf8_next(&at);
        const bool is_upper = wanted == UPPER_CASE || (wanted == TITLE_CASE && starts_word);
        utf8_append(&text, is_upper ? towupper_l(point, locale) : towlower_l(point, locale));
        starts_word = !iswalpha_l(point, locale) && point != '\'';
    }
    ns_string *result = string_of(text_string(&text), text.length);
    text_free(&text);
    return result;
}

/* Editing. Each method that gives a new string edits a copy. */

static ns_string *init_with_capacity(RECEIVER(ns_string), IGNORED uint64_t capacity) {
    return self;
}

static ns_string *append(RECEIVER(ns_string), const ns_string *string) {
    string_append(self, string_utf8(string), string_size(string));
    return self;
}

static ns_string *replace_range(RECEIVER(ns_string), ns_range range, const ns_string *string) {
    const byte_span span = span_of(self, cmd, range);
    string = string != NULL ? string : STRING("");
    string_splice(self, span.start, span.end, string_utf8(string), string_size(string));
    return self;
}

static void set_string(RECEIVER(ns_string), const ns_string *string) {
    (void)replace_range(self, cmd, NSMakeRange(0, string_length(self)), string);
}

static void insert(RECEIVER(ns_string), const ns_string *string, uint64_t index) {
    (void)replace_range(self, cmd, NSMakeRange(index, 0), string);
}

/* Matches that are found backwards are spliced one by one. Others are gathered in one pass. */
static uint64_t replace_within(RECEIVER(ns_string), const ns_string *target,
                               const ns_string *replacement, uint64_t options, ns_range range) {
    ensure_options(self, cmd, options);
    const byte_span span = span_of(self, cmd, range);
    text_buffer text = {0};
    byte_span rest = span;
    uint64_t count = 0;
    for (byte_span found = rest; (count == 0 || !(options & NSAnchoredSearch)) &&
                                 string_find(self, target, options, &found);
         found = rest, count++) {
        if (options & NSBackwardsSearch) {
            string_splice(self, found.start, found.end, string_utf8(replacement),
                          string_size(replacement));
            rest.end = found.start;
        } else {
            text_append(&text, string_utf8(self) + rest.start, found.start - rest.start);
            text_append(&text, string_utf8(replacement), string_size(replacement));
            rest.start = found.end;
        }
    }
    string_splice(self, span.start, rest.start, text_string(&text), text.length);
    text_free(&text);
    return count;
}

static ns_string *editable_copy(const ns_string *string) {
    return cut(string, 0, string_size(string));
}

static ns_string *by_appending(RECEIVER(const ns_string), const ns_string *string) {
    return append(editable_copy(self), cmd, string);
}

static ns_string *by_replacing_range(RECEIVER(const ns_string), ns_range range,
                                     const ns_string *string) {
    return replace_range(editable_copy(self), cmd, range, string);
}

static ns_string *by_replacing_within(RECEIVER(const ns_string), const ns_string *target,
                                      const ns_string *replacement, uint64_t options,
                                      ns_range range) {
    ns_string *result = editable_copy(self);
    (void)replace_within(result, cmd, target, replacement, options, range);
    return result;
}

static ns_string *by_replacing_all(RECEIVER(const ns_string), const ns_string *target,
                                   const ns_string *replacement) {
    return by_replacing_within(self, cmd, target, replacement, 0,
                               NSMakeRange(0, string_length(self)));
}

static ns_string *by_padding(RECEIVER(const ns_string), uint64_t length, const ns_string *padding,
                             uint64_t index) {
    ns_string *result = editable_copy(self);
    if (string_length(result) < length) {
        ensure_index(self, cmd, index, string_length(padding));
        (void)append(result, cmd, substring_from(padding, cmd, index));
    }
    while (string_length(result) < length)
        (void)append(result, cmd, padding);
    return substring_to(result, cmd, length);
}

#include "methods/foundation/string_text.inc"
