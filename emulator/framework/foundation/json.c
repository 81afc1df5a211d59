/* NSJSONSerialization. Jansson reads and writes the text, and this file converts the trees. */
#include "emulator/framework/foundation/foundation.h"

#include "support/encoding.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *new_object(json_t *json, uint64_t options) {
    const bool is_mutable = options & NSJSONReadingMutableContainers;
    switch (json_typeof(json)) {
    case JSON_OBJECT: {
        ns_dictionary *all =
            object_new(is_mutable ? &ns_mutable_dictionary_class : &ns_dictionary_class);
        for (void *at = json_object_iter(json); at != NULL; at = json_object_iter_next(json, at)) {
            ns_string *key = string_new(json_object_iter_key(at));
            void *value = new_object(json_object_iter_value(at), options);
            dictionary_set(all, key, value);
            object_release(key);
            object_release(value);
        }
        return all;
    }
    case JSON_ARRAY: {
        ns_array *all = object_new(is_mutable ? &ns_mutable_array_class : &ns_array_class);
        for (size_t i = 0; i < json_array_size(json); i++)
            array_adopt(all, new_object(json_array_get(json, i), options));
        return all;
    }
    case JSON_STRING: {
        ns_string *string = object_new(
            options & NSJSONReadingMutableLeaves ? &ns_mutable_string_class : &ns_string_class);
        string_append(string, json_string_value(json), json_string_length(json));
        return string;
    }
    case JSON_INTEGER: return number_new(json_integer_value(json), 'q');
    case JSON_REAL: return number_new(json_real_value(json), 'd');
    case JSON_NULL: return null_object();
    default: return number_of_bool(json_is_true(json));
    }
}

static void *read_json(CLASS_RECEIVER, const ns_data *data, uint64_t options, ns_error **error) {
    size_t size = 0;
    char *text = encoding_decode(data->size > 0 ? data->bytes : "", data->size, &size);
    json_error_t problem = {.text = "the bytes are not text"};
    const size_t flags =
        JSON_ALLOW_NUL | (options & NSJSONReadingFragmentsAllowed ? JSON_DECODE_ANY : 0);
    json_t *json = text != NULL ? json_loadb(text, size, flags, &problem) : NULL;
    /* Model files give such numbers as 10^30, which no integer holds. */
    if (json == NULL && text != NULL && json_error_code(&problem) == json_error_numeric_overflow)
        json = json_loadb(text, size, flags | JSON_DECODE_INT_AS_REAL, &problem);
    free(text);
    if (json == NULL) {
        error_hand_over(error_new(NSCocoaErrorDomain, NSPropertyListReadCorruptError,
                                  "The data is not JSON: %s (line %d, column %d)", problem.text,
                                  problem.line, problem.column),
                        error);
        return NULL;
    }
    void *object = new_object(json, options);
    json_decref(json);
    return object_autorelease(object);
}

/* A whole number is written as an integer, whatever its type. */
static json_t *number_to_json(const ns_number *number) {
    const long double value = number_value(number);
    if (number_type(number) == 'B')
        return json_boolean(value != 0);
    if (value == floorl(value) && value >= INT64_MIN && value <= INT64_MAX)
        return json_integer((json_int_t)value);
    return json_real((double)value);
}

/* NULL for what JSON cannot hold. */
static json_t *to_json(const void *object) {
    if (object_is(object, &ns_string_class))
        return json_stringn(string_utf8(object), string_size(object));
    if (object_is(object, &ns_number_class))
        return number_to_json(object);
    const bool is_array = object_is(object, &ns_array_class);
    if (!is_array && !object_is(object, &ns_dictionary_class))
        return object == null_object() ? json_null() : NULL;
    const ns_dictionary *dictionary = object;
    const ns_array *values = is_array ? object : dictionary->values;
    json_t *json = is_array ? json_array() : json_object();
    for (size_t i = 0; i < values->count; i++) {
        const void *key = is_array ? NULL : dictionary->keys->items[i];
        if (is_array ? json_array_append_new(json, to_json(values->items[i])) != 0
                     : !object_is(key, &ns_string_class) ||
                           json_object_set_new(json, string_utf8(key), to_json(values->items[i]))) {
            json_decref(json);
            return NULL;
        }
    }
    return json;
}

static bool is_container(const void *object) {
    return object_is(object, &ns_array_class) || object_is(object, &ns_dictionary_class);
}

static bool is_valid(CLASS_RECEIVER, const void *object) {
    json_t *json = is_container(object) ? to_json(object) : NULL;
    const bool can_be_written = json != NULL;
    json_decref(json);
    return can_be_written;
}

static ns_data *write_json(CLASS_RECEIVER, const void *object, uint64_t options,
                           IGNORED ns_error **error) {
    ENSURE(is_container(object) || (options & NSJSONWritingFragmentsAllowed),
           "the top of JSON must be an array or a dictionary, not an %s", class_name_of(object));
    json_t *json = to_json(object);
    ENSURE(json != NULL, "JSON holds only arrays, dictionaries with strings for keys, strings, "
                         "finite numbers and null");
    char *text = must_have(json_dumps(
        json, JSON_ENCODE_ANY |
                  (options & NSJSONWritingPrettyPrinted ? JSON_INDENT(2) : JSON_COMPACT) |
                  (options & NSJSONWritingSortedKeys ? JSON_SORT_KEYS : 0) |
                  (options & NSJSONWritingWithoutEscapingSlashes ? 0 : JSON_ESCAPE_SLASH)));
    json_decref(json);
    return object_autorelease(data_new_adopting(text, strlen(text)));
}

class_spec ns_json_class = {.name = "NSJSONSerialization", .size = sizeof(ns_object)};

#include "methods/foundation/json.inc"
