/* The Python literal at the top of a .npy file. */
#include "support/npy_internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 16, MAX_FIELDS = 4096, MAX_ITEM_SIZE = 1 << 30 };

typedef struct {
    const char *at, *end;
    const char *name;
    npy_array *array;
    npy_error *why;
} parser;

typedef struct {
    const char *text;
    size_t length;
} token;

static bool malformed(parser *p, const char *expected) {
    return npy_refuse(p->why, p->name, "the header is damaged: expected %s", expected);
}

static char peek(parser *p) {
    while (p->at < p->end && *p->at && strchr(" \t\r\n", *p->at))
        p->at++;
    if (p->at == p->end)
        return '\0';
    return *p->at;
}

static bool take(parser *p, const char *text) {
    size_t length = strlen(text);
    peek(p);
    if ((size_t)(p->end - p->at) < length || memcmp(p->at, text, length) != 0)
        return false;
    p->at += length;
    return true;
}

static bool is(token t, const char *text) {
    return t.length == strlen(text) && memcmp(t.text, text, t.length) == 0;
}

static bool parse_string(parser *p, token *out) {
    take(p, "u"); /* Python 2 */
    char quote = peek(p);
    *out = (token){"", 0};
    if (quote != '\'' && quote != '"')
        return malformed(p, "a string");
    const char *start = ++p->at;
    while (p->at < p->end && *p->at != quote)
        p->at += *p->at == '\\' && p->at + 1 < p->end ? 2 : 1;
    if (p->at == p->end)
        return malformed(p, "the end of a string");
    *out = (token){start, (size_t)(p->at++ - start)};
    return true;
}

static bool parse_digits(const char **at, const char *end, int64_t *value) {
    const char *start = *at;
    for (*value = 0; *at < end && **at >= '0' && **at <= '9'; ++*at)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **at - '0', value))
            return false;
    return *at != start;
}

static bool parse_shape(parser *p, int64_t *shape, int *rank, int64_t *count) {
    int64_t nonzero_product = 1;
    *rank = 0;
    *count = 1;
    if (!take(p, "("))
        return malformed(p, "a shape");
    while (!take(p, ")")) {
        int64_t extent;
        if (*rank == NPY_MAX_RANK)
            return npy_refuse(p->why, p->name, "the shape has more than %d axes", NPY_MAX_RANK);
        if (!parse_digits(&p->at, p->end, &extent))
            return malformed(p, "a size from 0 to 2^63-1 in the shape");
        take(p, "L"); /* Python 2 */
        if (extent && __builtin_mul_overflow(nonzero_product, extent, &nonzero_product))
            return npy_refuse(p->why, p->name, "the shape has too many elements");
        *count *= extent;
        shape[(*rank)++] = extent;
        if (!take(p, ",") && peek(p) != ')')
            return malformed(p, "',' or ')' in the shape");
    }
    return true;
}

static const char *describe_unsupported(char kind) {
    switch (kind) {
    case 'O': return "pickled Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or durations";
    case 'f':
    case 'c': return "floats of an unsupported width";
    default: return "an unknown type";
    }
}

static bool parse_plain_type(parser *p, npy_field *out, size_t *size) {
    token code;
    if (!parse_string(p, &code))
        return false;
    out->big_endian_in_file = code.length && code.text[0] == '>';
    if (code.length && code.text[0] && strchr("<>|=", code.text[0]))
        code = (token){code.text + 1, code.length - 1};
    for (npy_type type = NPY_BOOL; type < NPY_RECORD; type++)
        if (npy_type_code(type) && is(code, npy_type_code(type))) {
            out->type = type;
            *size = npy_type_size(type);
            return true;
        }
    if (code.length == 0)
        return malformed(p, "a type");
    const char *digits = code.text + 1, *end = code.text + code.length;
    int64_t bytes;
    if (code.text[0] != 'V' || !parse_digits(&digits, end, &bytes) || digits != end ||
        bytes > MAX_ITEM_SIZE)
        return npy_refuse(p->why, p->name, "it holds %s, which a kernel cannot use",
                          describe_unsupported(code.text[0]));
    out->type = NPY_RECORD;
    *size = (size_t)bytes;
    return true;
}

static bool add_field(parser *p, npy_field field) {
    npy_array *array = p->array;
    if (array->field_count == MAX_FIELDS)
        return npy_refuse(p->why, p->name, "its type has more than %d fields", MAX_FIELDS);
    if (!array->fields)
        array->fields = calloc(MAX_FIELDS, sizeof field);
    if (!array->fields)
        return npy_refuse(p->why, p->name, "out of memory");
    array->fields[array->field_count++] = field;
    return true;
}

/* A name is a string, or (title, name). */
static bool parse_field_name(parser *p, token *name) {
    if (!take(p, "("))
        return parse_string(p, name);
    return parse_string(p, name) && take(p, ",") && parse_string(p, name) && take(p, ")");
}

static bool repeat_fields(parser *p, size_t first, size_t stride, int64_t count) {
    npy_array *array = p->array;
    size_t end = array->field_count;
    if (count == 0)
        array->field_count = first;
    for (int64_t copy = 1; copy < count && first < end; copy++)
        for (size_t i = first; i < end; i++) {
            npy_field field = array->fields[i];
            field.offset += (size_t)copy * stride;
            if (!add_field(p, field))
                return false;
        }
    return true;
}

static bool parse_record(parser *p, size_t start, int depth, size_t *size);

/* (name, type) or (name, type, shape) */
static bool parse_field(parser *p, size_t offset, int depth, size_t *size) {
    token name = {"", 0};
    npy_field field = {.type = NPY_RECORD, .offset = offset};
    size_t first = p->array->field_count;
    int64_t shape[NPY_MAX_RANK], count = 1;
    int rank;
    if (!take(p, "(") || !parse_field_name(p, &name) || !take(p, ","))
        return malformed(p, "a field");
    bool nested = peek(p) == '[';
    if (nested ? !parse_record(p, offset, depth + 1, size) : !parse_plain_type(p, &field, size))
        return false;
    if (take(p, ",") && peek(p) == '(' && !parse_shape(p, shape, &rank, &count))
        return false;
    if (!take(p, ")"))
        return malformed(p, "the end of a field");
    size_t stride = *size;
    if (__builtin_mul_overflow(stride, count, size) || *size > MAX_ITEM_SIZE - offset)
        return npy_refuse(p->why, p->name, "its elements are larger than 1 GiB");
    if (nested)
        return repeat_fields(p, first, stride, count);
    if (name.length == 0 || *size == 0) /* padding */
        return true;
    if (field.type == NPY_RECORD)
        field.type = NPY_U8;
    field.count = *size / npy_type_size(field.type);
    memcpy(field.name, name.text,
           name.length < sizeof field.name ? name.length : sizeof field.name - 1);
    return add_field(p, field);
}

static bool parse_record(parser *p, size_t start, int depth, size_t *size) {
    *size = 0;
    if (depth > MAX_NESTING)
        return npy_refuse(p->why, p->name, "its type nests more than %d deep", MAX_NESTING);
    take(p, "[");
    while (!take(p, "]")) {
        size_t field_size = 0;
        if (!parse_field(p, start + *size, depth, &field_size))
            return false;
        *size += field_size;
        take(p, ",");
    }
    return true;
}

static bool parse_type(parser *p, npy_storage *storage) {
    npy_field plain = {.type = NPY_RECORD};
    size_t *size = &p->array->item_size;
    if (peek(p) == '[' ? !parse_record(p, 0, 0, size) : !parse_plain_type(p, &plain, size))
        return false;
    p->array->type = plain.type;
    storage->big_endian = plain.big_endian_in_file;
    return *size > 0 || npy_refuse(p->why, p->name, "its elements have no bytes");
}

static bool parse_order(parser *p, npy_storage *storage) {
    storage->fortran_order = take(p, "True");
    return storage->fortran_order || take(p, "False") || malformed(p, "True or False");
}

bool npy_parse_header(const char *text, size_t length, const char *name, npy_array *array,
                      npy_storage *storage, npy_error *why) {
    static const char *const keys_expected = "'descr', 'fortran_order' and 'shape', once each";
    parser p = {text, text + length, name, array, why};
    bool has_type = false, has_order = false, has_shape = false;
    if (!take(&p, "{"))
        return malformed(&p, "'{'");
    while (!take(&p, "}")) {
        token key;
        bool parsed;
        if (!parse_string(&p, &key))
            return false;
        if (!take(&p, ":"))
            return malformed(&p, "':'");
        if (is(key, "descr") && !has_type)
            parsed = has_type = parse_type(&p, storage);
        else if (is(key, "fortran_order") && !has_order)
            parsed = has_order = parse_order(&p, storage);
        else if (is(key, "shape") && !has_shape)
            parsed = has_shape = parse_shape(&p, array->shape, &array->rank, &array->count);
        else
            parsed = malformed(&p, keys_expected);
        if (!parsed)
            return false;
        if (!take(&p, ",") && peek(&p) != '}')
            return malformed(&p, "',' or '}'");
    }
    return (has_type && has_order && has_shape) || malformed(&p, keys_expected);
}
