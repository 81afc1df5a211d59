#include "array/inputs.h"
#include "array/workspace.h"
#include "support/grow.h"

#include <stdio.h>
#include <string.h>

static size_t word_length(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
}

/* The end of the word, comment, literal or character that starts here. */
static const char *token_end(const char *text) {
    if (text[0] == '/' && text[1] == '/')
        return text + strcspn(text, "\n");
    if (text[0] == '/' && text[1] == '*') {
        const char *end = strstr(text + 2, "*/");
        return end ? end + 2 : text + strlen(text);
    }
    if (*text == '"' || *text == '\'') {
        const char *end = text + 1;
        while (*end && *end != *text)
            end += end[0] == '\\' && end[1] ? 2 : 1;
        return *end ? end + 1 : end;
    }
    size_t length = word_length(text);
    while (*text >= '0' && *text <= '9' && text[length] == '\'') /* as in 1'000 */
        length += 1 + word_length(text + length + 1);
    return text + (length ? length : 1);
}

bool msl_mentions(const char *text, const char *name, size_t length) {
    for (const char *at = text, *end; at && *at; at = end) {
        end = token_end(at);
        if ((size_t)(end - at) == length && memcmp(at, name, length) == 0 &&
            (at == text || at[-1] != '.')) {
            return true;
        }
    }
    return false;
}

static bool is_identifier(const char *name, size_t length) {
    return length > 0 && word_length(name) == length && (*name < '0' || *name > '9');
}

/* Words that are free in C, but not in an expression. */
static bool is_reserved(const char *name, size_t length) {
    return msl_mentions(
        "half bfloat uchar ushort uint ulong device constant thread threadgroup "
        "kernel vertex fragment metal foil result class new this operator true false",
        name, length);
}

/* Takes the next entry of a list of macro arguments. Gives its length, or 0 if it is no name. */
static size_t next_name(const char **list, const char **name) {
    *name = *list + strspn(*list, " \t\n");
    const char *end = *name;
    for (int depth = 0; *end && (depth > 0 || *end != ','); end = token_end(end))
        depth += (strchr("([{", *end) != NULL) - (strchr(")]}", *end) != NULL);
    *list = *end ? end + 1 : end;
    const size_t length = word_length(*name);
    const bool is_whole = *name + length + strspn(*name + length, " \t\n") == end;
    return is_whole && is_identifier(*name, length) && !is_reserved(*name, length) ? length : 0;
}

typedef struct {
    char text[64];
} input_label;

static input_label label_of(const array_operand *input, int64_t n) {
    input_label label;
    if (input->name)
        snprintf(label.text, sizeof label.text, "%.*s", input->name_length, input->name);
    else
        snprintf(label.text, sizeof label.text, "in%" PRId64, n);
    return label;
}

static foil_status take_value(array_call *call, foil_value value, bool as_view,
                              array_operand *input, const char *what) {
    if (value.kind == FOIL_VALUE_ARRAY) {
        input->kind = as_view ? OPERAND_VIEW : OPERAND_ARRAY;
        input->is_written = as_view;
        TRY(call_input(call, what, value.as.array, &input->span));
        DEMAND(call, !as_view || span_is_aligned(&input->span), "`%s` is not aligned for %s", what,
               input->span.type->name);
        return FOIL_OK;
    }
    if (value.kind == FOIL_VALUE_INDEX) {
        input->kind = OPERAND_INDEX;
        input->span.type = TYPE(I64);
        return FOIL_OK;
    }
    array_type type;
    TRY(value_type(call, what, value, &type));
    input->kind = OPERAND_SCALAR;
    input->span.type = type == TYPE(F64) ? TYPE(F32) : type == TYPE(C128) ? TYPE(C64) : type;
    return scalar_from_value(call, what, value, input->span.type, &input->scalar);
}

/* Where C's conversions are not NumPy's, or MSL has none, the text sees a wider type. */
static void promote(array_operand *inputs, int64_t count) {
    array_type integer = TYPE(BOOL);
    for (int64_t n = 0; n < count; n++) {
        if (inputs[n].kind == OPERAND_ARRAY && type_is_integer(inputs[n].span.type)) {
            integer = type_promote(integer, inputs[n].span.type);
            integer = type_is_inexact(integer) ? TYPE(I64) : integer;
        }
    }
    for (int64_t n = 0; n < count; n++) {
        array_type type = inputs[n].span.type;
        if (inputs[n].kind == OPERAND_ARRAY && type_is_integer(type))
            inputs[n].seen_as = integer;
        else if (inputs[n].kind != OPERAND_VIEW && type_is_inexact(type))
            inputs[n].seen_as = type_accumulator(type, type);
    }
}

static bool same_value(foil_value a, foil_value b) {
    return a.kind == b.kind && a.type == b.type && a.as.integer == b.as.integer;
}

foil_status inputs_collect(array_call *call, const input_request *request, array_operand **inputs) {
    const foil_inputs given = request->given;
    DEMAND(call, given.count >= 0 && (given.values || given.count == 0),
           "`inputs` has no values for its count");
    for (int64_t n = 0; n < given.count && !call->device; n++)
        if (given.values[n].kind == FOIL_VALUE_ARRAY)
            call->device = foil_array_device(given.values[n].as.array);
    DEMAND(call, call->device, "`inputs` needs an array that is not NULL or rewound");
    TRY(call_pool(call));
    if (!GROW(call->pool->inputs, call->pool->input_capacity, given.count + request->spare))
        return core_out_of_memory();
    array_operand *list = *inputs = call->pool->inputs;
    const char *names = given.names ? given.names : "";
    for (int64_t n = 0; n < given.count; n++) {
        const foil_value value = given.values[n];
        const char *name;
        size_t length = next_name(&names, &name);
        if (value.name) {
            length = strlen(name = value.name);
            DEMAND(call, is_identifier(name, length) && !is_reserved(name, length),
                   "`%s` cannot be the name of an input", name);
        }
        list[n] = (array_operand){.name = length ? name : NULL, .name_length = (int)length};
        TRY(take_value(call, value, request->as_views, &list[n], label_of(&list[n], n).text));
        for (int64_t earlier = 0; earlier < n && list[n].name; earlier++) {
            if (list[earlier].name && list[earlier].name_length == list[n].name_length &&
                memcmp(list[earlier].name, name, length) == 0) {
                DEMAND(call, same_value(given.values[earlier], value),
                       "two inputs have the name `%.*s`", (int)length, name);
                list[n].name = NULL;
            }
        }
    }
    promote(list, given.count);
    return FOIL_OK;
}

foil_status inputs_shape(array_call *call, operand_list inputs, array_shape *shape) {
    *shape = *SCALAR_SHAPE;
    for (int64_t n = 0; n < inputs.count; n++) {
        const array_operand *input = &inputs.at[n];
        DEMAND(call, input->kind != OPERAND_ARRAY || shape_broadcast(shape, &input->span.shape),
               "`%s` has shape %s, which does not broadcast with %s", label_of(input, n).text,
               SHAPE_TEXT(&input->span.shape), SHAPE_TEXT(shape));
    }
    return call_shape(call, "inputs", foil_shape_of(shape->rank, shape->size), shape);
}

foil_status inputs_fit(array_call *call, foil_inputs given, array_operand *inputs,
                       const array_shape *shape) {
    for (int64_t n = 0; n < given.count; n++) {
        array_span stretched = inputs[n].span;
        DEMAND(call, inputs[n].kind != OPERAND_ARRAY || span_broadcast(&stretched, shape),
               "`%s` has shape %s, which does not broadcast to %s", label_of(&inputs[n], n).text,
               SHAPE_TEXT(&stretched.shape), SHAPE_TEXT(shape));
        if (inputs[n].kind == OPERAND_INDEX) {
            int axis;
            TRY(call_axis(call, given.values[n].as.integer, shape->rank, &axis));
            inputs[n].span = operand_index(NULL, shape, 1U << axis, 1).span;
        }
    }
    return FOIL_OK;
}
