#include "emulator/compiler/msl/prefixes.h"

#include "emulator/compiler/msl/conversions.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_SAVED_TOKENS = 1500, /* fewer parse as quickly as they load */
    KEPT_PREFIXES = 32,
    MAX_SEEN = 200000,
};

enum { UNSEEN, SEEN, UNUSABLE };

typedef struct {
    hash128 hash;
    char *data;
    size_t size;
    uint64_t last_use;
} kept_prefix;

static kept_prefix kept[KEPT_PREFIXES];
static uint64_t use_count;
static table seen;
static json_t *known_conversions; /* lists, by the plain hash of the first key that covers them */

static void add_token(text_buffer *text, const token_list *tokens, const token *at) {
    const uint64_t place = clang_hash_place(tokens->unit, at->location);
    const char *const edits[] = {at->before, at->replacement, at->after};
    text_append(text, &place, sizeof place);
    text_append(text, at->text, (size_t)at->length);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        text_putc(text, (char)(at->hidden + (edits[i] ? 2 : 0)));
        text_puts(text, edits[i] ? edits[i] : "");
    }
}

static prefix_keys hash_tokens(const sources *all, const token_list *tokens) {
    prefix_keys keys = {0};
    if (tokens->end - tokens->first < MIN_SAVED_TOKENS)
        return keys;
    const clang_rules *rules = &all->rules;
    const int options[] = {rules->version, rules->includes_library, rules->is_stored,
                           rules->is_strict, all->fast_functions};
    hash128 hash = {0};
    hash_add(&hash, options, sizeof options);
    text_buffer *text = job_text(all->work);
    for (const token *at = tokens->first; at < tokens->end; at++) {
        /* The parser would carry its effect into the rest of the source. */
        if (at->kind == TOKEN_PRAGMA && !at->hidden && !at->enclosing)
            break;
        add_token(text, tokens, at);
        if (at->enclosing || !token_in(at, "; }"))
            continue;
        const bytes declaration = job_text_bytes(all->work, text);
        hash_add(&hash, declaration.data, declaration.size);
        text_truncate(text, 0);
        JOB_PUSH(all->work, keys.items, keys.count,
                 ((prefix_key){(size_t)(at + 1 - tokens->first), .plain = hash}));
    }
    return keys;
}

prefix_keys prefixes_keys(const sources *all, const token_list *tokens, json_t *conversions,
                          bool adopts) {
    const prefix_keys keys = hash_tokens(all, tokens);
    hash128 converted = {0};
    for (size_t i = 0; i < keys.count; i++) {
        prefix_key *key = &keys.items[i];
        char name[HASH_HEX_SIZE];
        hash_to_hex(key->plain, name);
        if (adopts)
            conversions_add(conversions, json_object_get(known_conversions, name));
        json_t *own = job_own_json(
            all->work, conversions_between(conversions, i ? key[-1].length : 0, key->length));
        if (json_array_size(own) > 0)
            hash_add_string(&converted, job_own_string(all->work, json_dumps(own, 0)));
        key->hash = converted;
        hash_add(&key->hash, &key->plain, sizeof key->plain);
    }
    return keys;
}

static void note_conversions(const prefix_key *key, size_t start, const json_t *conversions) {
    json_t *own = conversions_between(conversions, start, key->length);
    char name[HASH_HEX_SIZE];
    hash_to_hex(key->plain, name);
    if (!known_conversions)
        known_conversions = json_object();
    if (json_array_size(own) > 0)
        json_object_set(known_conversions, name, own);
    json_decref(own);
}

static uint64_t state_of(const prefix_key *key) {
    return table_get_number(&seen, key->hash.low, key->hash.high);
}

static void set_state(const prefix_key *key, uint64_t state) {
    uint64_t *slot = table_number_slot(NULL, &seen, key->hash.low, key->hash.high);
    if (slot && *slot < state)
        *slot = state;
}

/* Tokens that the parser never gets may lie between a declaration and the next. */
void prefixes_note(prefix_keys keys, const clang_program *program, json_t *conversions) {
    if (seen.count > MAX_SEEN) {
        table_clear(&seen);
        json_object_clear(known_conversions);
    }
    for (size_t i = 0; i < keys.count && json_array_size(conversions) > 0; i++)
        note_conversions(&keys.items[i], i ? keys.items[i - 1].length : 0, conversions);
    const prefix_key *key = keys.items, *end = keys.items + keys.count;
    for (size_t i = 0; key && i < program->boundary_count; i++) {
        while (key + 1 < end && key[1].length <= program->boundaries[i])
            key++;
        if (key->length <= program->boundaries[i])
            set_state(key, SEEN);
    }
}

static kept_prefix *find(const prefix_key *key) {
    for (kept_prefix *prefix = kept; prefix < kept + KEPT_PREFIXES; prefix++)
        if (prefix->data && hash_equal(prefix->hash, key->hash))
            return prefix;
    return NULL;
}

/* The longest that is kept, or NULL. */
static const prefix_key *longest_kept(prefix_keys keys) {
    for (size_t i = keys.count; i-- > 0;)
        if (find(&keys.items[i]))
            return &keys.items[i];
    return NULL;
}

size_t prefixes_worth_keeping(prefix_keys keys) {
    const prefix_key *known = longest_kept(keys);
    const size_t least = (known ? known->length : 0) + MIN_SAVED_TOKENS;
    for (size_t i = keys.count; i-- > 0;)
        if (keys.items[i].length >= least && state_of(&keys.items[i]) != UNSEEN)
            return state_of(&keys.items[i]) == SEEN ? keys.items[i].length : 0;
    return 0;
}

void prefixes_keep(prefix_keys keys, size_t length, bytes precompiled) {
    const prefix_key *key = keys.items;
    while (key->length != length)
        key++;
    char *copy = precompiled.data ? malloc(precompiled.size) : NULL;
    if (!copy) {
        set_state(key, UNUSABLE);
        return;
    }
    kept_prefix *oldest = kept;
    for (kept_prefix *prefix = kept; prefix < kept + KEPT_PREFIXES; prefix++)
        oldest = prefix->last_use < oldest->last_use ? prefix : oldest;
    free(oldest->data);
    *oldest = (kept_prefix){key->hash, memcpy(copy, precompiled.data, precompiled.size),
                            precompiled.size, ++use_count};
}

size_t prefixes_load(prefix_keys keys, clang_unit *unit) {
    const prefix_key *key = longest_kept(keys);
    if (!key)
        return 0;
    kept_prefix *prefix = find(key);
    prefix->last_use = ++use_count;
    clang_load_prefix(unit, prefix->data, prefix->size);
    return key->length;
}
