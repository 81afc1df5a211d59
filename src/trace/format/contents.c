/* BYTES of the log: hexadecimal digits, a list of chunks, or changes to a list that is itself in
 * the store. Cursors read any of them a chunk at a time. */
#include "trace/format/contents.h"

#include "support/grow.h"
#include "support/hex.h"
#include "support/json.h"
#include "trace/format/format.h"

#include <stdlib.h>
#include <string.h>

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static bool allocate(contents *self) {
    self->memory = self->owned_memory = malloc((size_t)self->length);
    return self->memory != NULL;
}

foil_status contents_store(contents *self, const trace_store *store, const void *bytes) {
    if (self->length <= TRACE_MAX_HEX) {
        if (!allocate(self))
            return core_out_of_memory();
        memcpy(self->owned_memory, bytes, (size_t)self->length);
        return FOIL_OK;
    }
    self->store = store;
    for (size_t i = 0; (int64_t)i * TRACE_CHUNK < self->length; i++) {
        if (!GROW(self->chunks, self->chunk_capacity, i + 1))
            return core_out_of_memory();
        TRY(store_put(store, (const char *)bytes + (i * TRACE_CHUNK),
                      (size_t)contents_chunk_size(self, i), &self->chunks[self->chunk_count++]));
    }
    return FOIL_OK;
}

static json_t *add_pointers(const contents *self, json_t *json) {
    if (!self->pointer_count)
        return json;
    json_t *pointers = json_array();
    for (size_t i = 0; i < self->pointer_count; i++) {
        const pointer_run *run = &self->pointers[i];
        pointers =
            json_appended(pointers, json_pack("[III]", (json_int_t)run->at, (json_int_t)run->count,
                                              (json_int_t)run->stride));
    }
    if (json_object_set_new(json, "pointers", pointers) == 0)
        return json;
    json_decref(json);
    return NULL;
}

json_t *contents_to_json(const contents *self) {
    json_t *bytes =
        self->memory ? json_hex_string(self->memory, (size_t)self->length) : json_array();
    for (size_t i = 0; i < self->chunk_count; i++)
        bytes = json_appended(bytes, json_string(self->chunks[i].text));
    return add_pointers(self, json_pack("{s:o}", self->memory ? "hex" : "chunks", bytes));
}

json_t *contents_to_json_changes(const contents *self, const chunk_name *list,
                                 const chunk_name *listed) {
    json_t *changes = json_array();
    for (size_t i = 0; i < self->chunk_count; i++)
        if (strcmp(self->chunks[i].text, listed[i].text) != 0)
            changes =
                json_appended(changes, json_pack("[Is]", (json_int_t)i, self->chunks[i].text));
    return add_pointers(self, json_pack("{s:s, s:o}", "list", list->text, "changes", changes));
}

static foil_status parse_hex(const json_t *json, contents *self) {
    const char *hex = json_string_value(json);
    const size_t digits = 2 * (size_t)self->length;
    if (json_string_length(json) == digits && !allocate(self))
        return core_out_of_memory();
    if (json_string_length(json) != digits || !hex_decode(self->owned_memory, hex, digits))
        return core_fail(FOIL_ERROR_FORMAT, "\"hex\" is not %zu hexadecimal digits", digits);
    return FOIL_OK;
}

static size_t chunks_needed(const contents *self) {
    return (size_t)((self->length + TRACE_CHUNK - 1) / TRACE_CHUNK);
}

static foil_status fail_bad_name(void) {
    return core_fail(FOIL_ERROR_FORMAT,
                     "a chunk's name is not a hash, and could lead outside the trace");
}

static foil_status parse_chunks(const json_t *json, contents *self) {
    const size_t count = chunks_needed(self);
    if (json_array_size(json) != count)
        return core_fail(FOIL_ERROR_FORMAT, "%lld bytes need %zu chunks, not %zu",
                         (long long)self->length, count, json_array_size(json));
    if (!GROW(self->chunks, self->chunk_capacity, count))
        return core_out_of_memory();
    for (; self->chunk_count < count; self->chunk_count++)
        if (!chunk_name_parse(json_array_get(json, self->chunk_count),
                              &self->chunks[self->chunk_count]))
            return fail_bad_name();
    return FOIL_OK;
}

static foil_status parse_changes(const json_t *json, contents *self) {
    const size_t count = chunks_needed(self);
    chunk_name list;
    if (!chunk_name_parse(json_object_get(json, "list"), &list))
        return fail_bad_name();
    if (count > CHUNK_LIST_MOST || !self->store)
        return core_fail(FOIL_ERROR_FORMAT, "these bytes cannot have a stored list of chunks");
    if (!GROW(self->chunks, self->chunk_capacity, count))
        return core_out_of_memory();
    TRY(store_get(self->store, &list, self->chunks, count * sizeof *self->chunks));
    for (; self->chunk_count < count; self->chunk_count++)
        if (!chunk_name_is_sound(&self->chunks[self->chunk_count]))
            return fail_bad_name();
    const json_t *changes = json_object_get(json, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        json_int_t index = 0;
        json_t *name = NULL;
        if (json_unpack(json_array_get(changes, i), "[Io]", &index, &name) != 0 ||
            (uint64_t)index >= count)
            return core_fail(FOIL_ERROR_FORMAT, "a change lies outside its buffer");
        if (!chunk_name_parse(name, &self->chunks[index]))
            return fail_bad_name();
    }
    return FOIL_OK;
}

static foil_status parse_pointers(const json_t *json, contents *self) {
    if (!GROW(self->pointers, self->pointer_capacity, json_array_size(json)))
        return core_out_of_memory();
    int64_t free_from = 0;
    for (size_t i = 0; i < json_array_size(json); i++) {
        json_int_t at = 0;
        json_int_t count = 0;
        json_int_t stride = 0;
        if (json_unpack(json_array_get(json, i), "[III]", &at, &count, &stride) != 0 ||
            at < free_from || at > self->length - 8 || count < 1 || stride < 8 ||
            count - 1 > (self->length - 8 - at) / stride)
            return core_fail(FOIL_ERROR_FORMAT, "pointers overlap or lie outside their buffer");
        self->pointers[self->pointer_count++] = (pointer_run){at, count, stride};
        free_from = at + ((count - 1) * stride) + 8;
    }
    return FOIL_OK;
}

foil_status contents_from_json(const json_t *json, const trace_store *store, int64_t length,
                               contents *self) {
    if (length < 1 || length > TRACE_MAX_LENGTH)
        return core_fail(FOIL_ERROR_FORMAT, "a length of %lld bytes is not from 1 to %lld",
                         (long long)length, (long long)TRACE_MAX_LENGTH);
    *self = (contents){.length = length, .store = store};
    if (json_object_get(json, "hex"))
        TRY(parse_hex(json_object_get(json, "hex"), self));
    else if (json_object_get(json, "list"))
        TRY(parse_changes(json, self));
    else
        TRY(parse_chunks(json_object_get(json, "chunks"), self));
    return parse_pointers(json_object_get(json, "pointers"), self);
}

int64_t contents_chunk_size(const contents *self, size_t index) {
    return smaller(self->length - ((int64_t)index * TRACE_CHUNK), TRACE_CHUNK);
}

foil_status contents_load(const contents *self, void *bytes) {
    if (self->memory)
        memcpy(bytes, self->memory, (size_t)self->length);
    foil_status status = FOIL_OK;
    for (size_t i = 0; i < self->chunk_count && status == FOIL_OK; i++)
        status = store_get(self->store, &self->chunks[i], (char *)bytes + (i * TRACE_CHUNK),
                           (size_t)contents_chunk_size(self, i));
    return status;
}

void contents_free(contents *self) {
    free(self->owned_memory);
    free(self->chunks);
    free(self->pointers);
    *self = (contents){0};
}

static foil_status hold_chunk(contents_cursor *cursor, size_t index) {
    const contents *of = cursor->of;
    if (!cursor->chunk && !(cursor->chunk = malloc((size_t)contents_chunk_size(of, 0))))
        return core_out_of_memory();
    cursor->held = index;
    const size_t size = (size_t)contents_chunk_size(of, index);
    return of->read ? of->read(of->source, (int64_t)index * TRACE_CHUNK, cursor->chunk, size)
                    : store_get(of->store, &of->chunks[index], cursor->chunk, size);
}

const uint8_t *cursor_span(contents_cursor *cursor, int64_t offset, int64_t *size) {
    static const uint8_t zeros[8];
    const contents *of = cursor->of;
    *size = smaller(*size, of->length - offset);
    if (of->memory)
        return of->memory + offset;
    const size_t index = (size_t)(offset / TRACE_CHUNK);
    if (cursor->status == FOIL_OK && (!cursor->chunk || cursor->held != index))
        cursor->status = hold_chunk(cursor, index);
    if (cursor->status != FOIL_OK) {
        *size = smaller(*size, sizeof zeros);
        return zeros;
    }
    *size = smaller(*size, TRACE_CHUNK - (offset % TRACE_CHUNK));
    return cursor->chunk + (offset % TRACE_CHUNK);
}

uint64_t cursor_number(contents_cursor *cursor, int64_t offset, int size) {
    uint64_t number = 0;
    for (int done = 0; done < size;) {
        int64_t part = size - done;
        const uint8_t *bytes = cursor_span(cursor, offset + done, &part);
        for (int64_t i = 0; i < part; i++)
            number |= (uint64_t)bytes[i] << (8 * done++);
    }
    return number;
}

foil_status cursor_close(contents_cursor *cursor) {
    free(cursor->chunk);
    return cursor->status;
}
