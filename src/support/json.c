#include "support/json.h"

#include "support/encoding.h"
#include "support/hex.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

json_t *json_hex_string(const void *data, size_t size) {
    char *digits = malloc(2 * size + 1);
    if (!digits)
        return NULL;
    hex_encode(digits, data, size);
    json_t *string = json_stringn_nocheck(digits, 2 * size);
    free(digits);
    return string;
}

json_t *json_from_bytes(const char *bytes, size_t size) {
    bytes = size ? bytes : "";
    errno = 0;
    json_t *string = memchr(bytes, '\0', size) ? NULL : json_stringn(bytes, size);
    return string || errno == ENOMEM ? string
                                     : json_pack("{so}", "hex", json_hex_string(bytes, size));
}

json_t *json_from_text(const char *text) {
    return json_from_bytes(text, strlen(text));
}

json_t *json_readable(const char *text) {
    char *valid = text ? encoding_readable(text) : NULL;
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
    for (char byte = 0; hex && hex_decode(&byte, hex, 2); hex += 2)
        text_putc(bytes, byte);
    return hex && !*hex;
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

typedef struct {
    const char *next, *end;
    bool ran_short;
} json_input;

/* jansson drops a character when memory runs short, and clears errno at the next number. So it is
 * fed up to each quotation mark, and errno is read in between. */
static size_t feed(void *buffer, size_t size, void *context) {
    json_input *input = context;
    input->ran_short |= errno == ENOMEM;
    const size_t left = (size_t)(input->end - input->next);
    size = left < size ? left : size;
    const char *quote = memchr(input->next, '"', size);
    size = quote ? (size_t)(quote + 1 - input->next) : size;
    memcpy(buffer, input->next, size);
    input->next += size;
    return size;
}

bool json_parse(const char *bytes, size_t size, size_t flags, json_t **json) {
    json_input input = {bytes, bytes + size, false};
    errno = 0;
    *json = json_load_callback(feed, &input, flags, NULL);
    return !input.ran_short && errno != ENOMEM;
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
