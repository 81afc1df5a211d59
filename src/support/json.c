#include "support/json.h"

#include "support/encoding.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789abcdef";

json_t *json_hex_string(const void *data, size_t size) {
    const unsigned char *bytes = data;
    text_buffer text = {0};
    for (size_t i = 0; i < size; i++)
        text_append(&text, (const char[]){digits[bytes[i] / 16], digits[bytes[i] % 16]}, 2);
    json_t *string = text.failed ? NULL : json_string(text_string(&text));
    text_free(&text);
    return string;
}

static bool is_plain_text(const char *bytes, size_t size) {
    for (size_t at = 0, length = 0; at < size; at += length) {
        length = encoding_character_length(bytes + at, size - at);
        if (length == 0 || bytes[at] == '\0')
            return false;
    }
    return true;
}

json_t *json_from_bytes(const char *bytes, size_t size) {
    if (is_plain_text(bytes, size))
        return json_stringn_nocheck(size ? bytes : "", size);
    return json_pack("{so}", "hex", json_hex_string(bytes, size));
}

json_t *json_from_text(const char *text) {
    return json_from_bytes(text, strlen(text));
}

json_t *json_readable(const char *text) {
    char *valid = text ? encoding_to_utf8(text, strlen(text), NULL) : NULL;
    json_t *json = json_string(valid);
    free(valid);
    return json;
}

bool json_to_bytes(const json_t *json, text_buffer *bytes) {
    if (json_is_string(json)) {
        text_append(bytes, json_string_value(json), json_string_length(json));
        return true;
    }
    const char *hex = json_string_value(json_object_get(json, "hex"));
    if (!hex || strlen(hex) % 2 != 0 || hex[strspn(hex, digits)])
        return false;
    for (; *hex; hex += 2)
        text_putc(bytes, (char)((strchr(digits, hex[0]) - digits) * 16 +
                                (strchr(digits, hex[1]) - digits)));
    return true;
}

char *json_to_text(const json_t *json) {
    text_buffer text = {0};
    return json_to_bytes(json, &text) ? text_take(&text) : NULL;
}

json_int_t json_integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

json_t *json_appended(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static int collect(const char *bytes, size_t size, void *text) {
    text_append(text, bytes, size);
    return 0;
}

char *json_to_line(const json_t *json, size_t flags) {
    text_buffer text = {0};
    if (json && json_dump_callback(json, collect, &text, JSON_COMPACT | flags) == 0)
        return text_take(&text);
    text_free(&text);
    return NULL;
}
