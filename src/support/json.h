/* What Jansson lacks. Bytes become a string if they are UTF-8 with no NUL, or else
 * {"hex": "fffe6b00"}. */
#ifndef FOIL_SUPPORT_JSON_H
#define FOIL_SUPPORT_JSON_H

#include "support/text.h"

#include <jansson.h>

/* Each gives NULL when memory runs out. */
json_t *json_from_bytes(const char *bytes, size_t size);
json_t *json_from_text(const char *text);
json_t *json_hex_string(const void *data, size_t size);

/* A string for people to read: whatever is not UTF-8 becomes U+FFFD. NULL stays NULL. */
json_t *json_readable(const char *text);

/* Appends the bytes. False if `json` is neither form. */
bool json_to_bytes(const json_t *json, text_buffer *bytes);

/* The same as a string, for free(), or NULL. */
char *json_to_text(const json_t *json);

/* False when memory ran short. `*json` is NULL for bad text, and is the caller's either way. */
bool json_parse(const char *bytes, size_t size, size_t flags, json_t **json);

/* Compact JSON, for free(), or NULL. json_dumps may leave out a key when memory runs short. */
char *json_to_line(const json_t *json, size_t flags);

/* 0 unless the key is there and holds an integer. */
json_int_t json_integer_at(const json_t *object, const char *key);

/* Appends to an array, taking both references. A failure gives NULL, and stays one. */
json_t *json_appended(json_t *list, json_t *item);

#endif
