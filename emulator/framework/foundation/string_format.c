/* Format strings. Each conversion is handed to printf with an argument of the type that it names,
 * except for Foundation's own: %@ for an object, and %C and %S for UTF-16. */
#include "emulator/framework/foundation/foundation.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char flags[8];
    int width, precision; /* a negative precision is none */
    char size;            /* 'H' for hh, 'h', 'l' for any 64-bit type, 'L', or 0 */
    char letter;
} conversion;

/* A number, or * for an argument. */
static int read_count(const char **at, va_list *arguments) {
    if (**at == '*') {
        ++*at;
        return va_arg(*arguments, int);
    }
    return **at >= '0' && **at <= '9' ? (int)strtol(*at, (char **)at, 10) : 0;
}

static conversion read_conversion(const char **at, va_list *arguments) {
    conversion read = {.precision = -1};
    const size_t flag_count = strspn(*at, "-+ #0'");
    memcpy(read.flags, *at, flag_count < sizeof read.flags ? flag_count : sizeof read.flags - 1);
    *at += flag_count;
    read.width = read_count(at, arguments);
    if (**at == '.') {
        ++*at;
        read.precision = read_count(at, arguments);
    }
    for (; **at != '\0' && strchr("hlqztjL", **at) != NULL; ++*at)
        read.size = (char)(**at == 'h' ? (read.size == 'h' ? 'H' : 'h') : **at == 'L' ? 'L' : 'l');
    read.letter = **at;
    *at += **at != '\0';
    return read;
}

/* Text is padded by its length in characters, not in bytes. */
static void append_padded(ns_string *out, const conversion *how, const ns_string *text) {
    const bool is_left = strchr(how->flags, '-') != NULL || how->width < 0;
    const size_t width = (size_t)llabs(how->width);
    if (is_left)
        string_append(out, string_utf8(text), string_size(text));
    for (size_t i = string_length(text); i < width; i++)
        string_append(out, " ", 1);
    if (!is_left)
        string_append(out, string_utf8(text), string_size(text));
}

static const ns_string *from_utf16(const unichar *units, size_t count) {
    typedef ns_string *method_type(Class, SEL, const unichar *, uint64_t);
    Class cls = ns_string_class.registered;
    SEL make = SELECTOR("stringWithCharacters:length:");
    return ((method_type *)objc_msg_lookup((id)cls, make))(cls, make, units, count);
}

static const ns_string *convert_text(const conversion *how, va_list *arguments) {
    if (how->letter == 'c' || how->letter == 'C') {
        const int unit = va_arg(*arguments, int);
        return from_utf16(&(unichar){(unichar)(how->letter == 'c' ? unit & 0xff : unit)}, 1);
    }
    const void *pointer = va_arg(*arguments, const void *);
    if (how->letter == 'p')
        return string_format("0x%zx", (size_t)pointer);
    if (how->letter == '@' || pointer == NULL)
        return object_description(pointer);
    if (how->letter == 's')
        return string_format("%.*s", how->precision, (const char *)pointer);
    size_t count = 0;
    while (count != (size_t)how->precision && ((const unichar *)pointer)[count] != 0)
        count++;
    return from_utf16(pointer, count);
}

static void append_number(ns_string *out, const conversion *how, va_list *arguments) {
    const bool is_real = strchr("aAeEfFgG", how->letter) != NULL;
    const bool is_long = how->size == 'l' || how->size == 'L';
    const char *size = is_real            ? "L"
                       : is_long          ? "ll"
                       : how->size == 'H' ? "hh"
                       : how->size == 'h' ? "h"
                                          : "";
    text_buffer format = {0};
    text_buffer text = {0};
    const locale_t before = uselocale(unicode_locale());
    text_printf(&format, "%%%s*.*%s%c", how->flags, is_real && how->size != 'L' ? "" : size,
                how->letter);
#define PRINT(type)                                                                                \
    text_printf(&text, text_string(&format), how->width, how->precision, va_arg(*arguments, type))
    /* NOLINTBEGIN(bugprone-branch-clone): the types differ. */
    if (is_real && how->size == 'L')
        PRINT(long double);
    else if (is_real)
        PRINT(double);
    else if (is_long)
        PRINT(long long);
    else
        PRINT(int);
    /* NOLINTEND(bugprone-branch-clone) */
    (void)uselocale(before);
    string_append(out, text_string(&text), text.length);
    text_free(&text);
    text_free(&format);
}

ns_string *string_with_format(const ns_string *format, va_list arguments) {
    ns_string *out = string_of("", 0);
    va_list rest;
    va_copy(rest, arguments);
    const char *at = string_utf8(format);
    for (const char *percent; (percent = strchr(at, '%')) != NULL;) {
        string_append(out, at, (size_t)(percent - at));
        at = percent + 1;
        const conversion how = read_conversion(&at, &rest);
        if (how.letter == '$')
            raise_exception(NULL, NULL, NSInvalidArgumentException,
                            "Foil's formats have no numbered arguments: %s", string_utf8(format));
        if (how.letter == '\0' || how.letter == '%')
            string_append(out, "%", how.letter == '%');
        else if (strchr("@sScCp", how.letter) != NULL)
            append_padded(out, &how, convert_text(&how, &rest));
        else if (strchr("diouxXaAeEfFgG", how.letter) != NULL)
            append_number(out, &how, &rest);
        else
            at--; /* no conversion: the character stands for itself */
    }
    va_end(rest);
    string_append(out, at, strlen(at));
    return out;
}

static ns_string *append_format(RECEIVER(ns_string), const ns_string *format, va_list arguments) {
    void *pool = pool_push();
    const ns_string *text = string_with_format(format, arguments);
    string_append(self, string_utf8(text), string_size(text));
    object_release(pool);
    return self;
}

static ns_string *by_appending_format(RECEIVER(const ns_string), const ns_string *format,
                                      va_list arguments) {
    return append_format(string_of(string_utf8(self), string_size(self)), cmd, format, arguments);
}

#include "methods/foundation/string_format.inc"
