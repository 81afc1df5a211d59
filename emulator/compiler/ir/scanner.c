/* The IR's tokens. There is no token stream: each function skips spaces and reads what the parser
 * expects next. */
#include "emulator/compiler/ir/scanner.h"

#include "support/hex.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void ir_scan_fail(const ir_scanner *s, const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ir_fail(s->fn, 0, arena_format(&s->fn->memory, "line %d: %s", s->line, message));
}

static _Noreturn void fail_for_lack(const ir_scanner *s, const char *what) {
    if (*s->at)
        ir_scan_fail(s, "expected %s before '%.24s'", what, s->at);
    ir_scan_fail(s, "expected %s at the end of the line", what);
}

char ir_scan_peek(ir_scanner *s) {
    while (isspace((unsigned char)*s->at))
        s->at++;
    return *s->at;
}

bool ir_scan_accept(ir_scanner *s, const char *text) {
    const bool is_next = ir_scan_peek(s) && text_starts_with(s->at, text);
    s->at += is_next ? strlen(text) : 0;
    return is_next;
}

void ir_scan_expect(ir_scanner *s, const char *text) {
    if (!ir_scan_accept(s, text))
        fail_for_lack(s, arena_format(&s->fn->memory, "'%s'", text));
}

static const char *scan_name(ir_scanner *s, size_t sigils, const char *what) {
    size_t length = sigils;
    while (isalnum((unsigned char)s->at[length]) || s->at[length] == '_' ||
           (sigils && s->at[length] == '.'))
        length++;
    if (length == sigils)
        fail_for_lack(s, what);
    s->at += length;
    return arena_copy(&s->fn->memory, s->at - length, length);
}

const char *ir_scan_word(ir_scanner *s) {
    ir_scan_peek(s);
    return scan_name(s, 0, "a word");
}

const char *ir_scan_label(ir_scanner *s, char sigil) {
    const char *what = sigil == '@' ? "a block" : sigil == '%' ? "a value" : "an object";
    if (ir_scan_peek(s) != sigil)
        fail_for_lack(s, what);
    return scan_name(s, 1, what);
}

int ir_scan_choice(ir_scanner *s, const char *const *names, const char *what) {
    const char *word = ir_scan_word(s);
    const int choice = site_find_name(names, word);
    if (choice < 0)
        ir_scan_fail(s, "unknown %s '%s'", what, word);
    return choice;
}

int64_t ir_scan_number(ir_scanner *s) {
    ir_scan_peek(s);
    char *end = NULL;
    errno = 0;
    const uint64_t number = strtoull(s->at, &end, 0);
    if (end == s->at || errno)
        fail_for_lack(s, "a number");
    s->at = end;
    return (int64_t)number;
}

int ir_scan_within(ir_scanner *s, int least, int most) {
    const int64_t number = ir_scan_number(s);
    if (number < least || number > most)
        ir_scan_fail(s, "expected a number from %d to %d", least, most);
    return (int)number;
}

const char *ir_scan_string(ir_scanner *s) {
    ir_scan_expect(s, "\"");
    char *string = arena_allocate(&s->fn->memory, strlen(s->at) + 1), *end = string;
    for (; *s->at && *s->at != '"'; s->at++, end++) {
        *end = *s->at;
        if (*s->at != '\\')
            continue;
        if (!s->at[1] || !hex_decode(end, s->at + 1, 2))
            fail_for_lack(s, "two hexadecimal digits");
        s->at += 2;
    }
    ir_scan_expect(s, "\"");
    return string;
}

static void scan_array(ir_scanner *s, const ir_field *field, void *record) {
    size_t count = 0;
    ir_scan_expect(s, "[");
    do {
        uint64_t next = (uint64_t)ir_scan_number(s);
        const uint64_t last = ir_scan_accept(s, "..") ? (uint64_t)ir_scan_number(s) : next;
        do {
            if (count == field->count)
                ir_scan_fail(s, "'%s' has room for %zu numbers", field->name, count);
            ir_field_set(field, record, count++, (int64_t)next);
        } while (next++ != last);
    } while (ir_scan_accept(s, ","));
    ir_scan_expect(s, "]");
}

void ir_scan_defaults(const ir_field *fields, void *record) {
    for (; fields->name; fields++)
        if (fields->usual)
            ir_field_set(fields, record, 0, fields->usual);
}

bool ir_scan_field(ir_scanner *s, const char *name, const ir_field *fields, void *record) {
    const ir_field *field = fields;
    while (field->name && strcmp(field->name, name) != 0)
        field++;
    if (!field->name)
        return false;
    if (field->kind != IR_FIELD_FLAG)
        ir_scan_expect(s, "=");
    if (field->kind == IR_FIELD_FLAG)
        ir_field_set(field, record, 0, true);
    else if (field->kind == IR_FIELD_STRING)
        *(const char **)((char *)record + field->offset) = ir_scan_string(s);
    else if (field->count)
        scan_array(s, field, record);
    else
        ir_field_set(field, record, 0,
                     field->names ? ir_scan_choice(s, field->names, name) : ir_scan_number(s));
    return true;
}

void ir_scan_fields(ir_scanner *s, const ir_field *fields, void *record) {
    while (ir_scan_peek(s)) {
        const char *name = ir_scan_word(s);
        if (!ir_scan_field(s, name, fields, record))
            ir_scan_fail(s, "unknown attribute '%s'", name);
    }
}
