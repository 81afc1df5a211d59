/* The three layers of preferences: overrides, the environment and foil.json. */
#include "core/config/preferences.h"

#include "core/config/project_file.h"
#include "core/error.h"
#include "core/process.h"
#include "support/number.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static const foil_option variables[] = {
    {"backend", "FOIL_BACKEND"},
    {"storage", "FOIL_STORAGE"},
    {"checks", "FOIL_CHECKS"},
    {"timeout", "FOIL_TIMEOUT"},
    {"seed", "FOIL_SEED"},
    {"memory_limit", "FOIL_MEMORY_LIMIT"},
    {"record", "FOIL_RECORD"},
    {"backends.emulator.executor", "FOIL_EXECUTOR"},
    {"backends.emulator.verbose", "FOIL_VERBOSE"},
    {"keep_going", "FOIL_KEEP_GOING"},
    {"suppressions", "FOIL_SUPPRESSIONS"},
    {"page_size", "FOIL_PAGE_SIZE"},
    {"architecture", "FOIL_ARCHITECTURE"},
};

_Atomic uint64_t core_preference_generation = 1;

static core_shared guard = {CORE_SHARED};
static json_t *overrides, *environment; /* strings, by whole key in lower case */
static project_file file;

static json_t *read_environment(void) {
    json_t *values = json_object();
    for (int i = 0; i < FOIL_COUNT(variables) && values; i++) {
        const char *value = getenv(variables[i].value);
        if (value && value[0] &&
            json_object_set_new(values, variables[i].name, json_string_nocheck(value)) != 0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

/* Takes the lock, even when it fails. A file that would not load is tried again at each use. */
static foil_status enter(bool needs_file) {
    core_shared_lock(&guard);
    if (!overrides)
        overrides = json_object();
    if (!environment)
        environment = read_environment();
    if (!overrides || !environment)
        return core_out_of_memory();
    return file.root || !needs_file ? FOIL_OK : project_file_load(&file);
}

static foil_status check_key(const char *key, const char *call) {
    if (!key)
        return core_null(call, "the key");
    bool is_valid = key[0] && key[0] != '.' && !text_ends_with(key, ".") && !strstr(key, "..");
    for (const char *at = key; *at; at++)
        is_valid &= *at > ' ' && *at <= '~';
    if (is_valid)
        return FOIL_OK;
    return core_fail(FOIL_ERROR_INVALID,
                     "'%s' is no key; give a dotted path such as backends.metal.storage", key);
}

static char *value_to_text(const json_t *value) {
    char digits[NUMBER_TEXT_SIZE];
    if (json_is_string(value))
        return strdup(json_string_value(value));
    if (json_is_real(value))
        return strdup(number_print(json_real_value(value), NUMBER_DOUBLE, digits));
    return json_dumps(value, JSON_ENCODE_ANY);
}

static const char *variable_for(const char *key) {
    int i = 0;
    while (strcmp(variables[i].name, key) != 0)
        i++;
    return variables[i].value;
}

/* `key` is in lower case, and the lock is held. */
static foil_status find(const char *key, core_preference *found) {
    const json_t *value = NULL;
    if ((value = json_object_get(overrides, key)))
        *found = (core_preference){NULL, FOIL_ORIGIN_CALL, strdup("foil_preference_override")};
    else if ((value = json_object_get(environment, key)))
        *found = (core_preference){NULL, FOIL_ORIGIN_ENVIRONMENT, strdup(variable_for(key))};
    else if ((value = project_file_get(&file, key)))
        *found = (core_preference){NULL, FOIL_ORIGIN_FILE, strdup(file.path)};
    else
        return FOIL_OK;
    found->value = value_to_text(value);
    if (found->value && found->source)
        return FOIL_OK;
    core_preference_free(found);
    return core_out_of_memory();
}

static char *lower_copy(const char *text) {
    char *copy = strdup(text);
    if (copy)
        text_to_lower(copy);
    return copy;
}

foil_status core_preference_find(const char *key, core_preference *found) {
    *found = (core_preference){0};
    char *lower = lower_copy(key);
    foil_status status = enter(true);
    if (status == FOIL_OK)
        status = lower ? find(lower, found) : core_out_of_memory();
    core_shared_unlock(&guard);
    free(lower);
    return status;
}

void core_preference_free(core_preference *preference) {
    free(preference->value);
    free(preference->source);
    *preference = (core_preference){0};
}

static bool add_name(json_t *names, const char *name) {
    char *lower = lower_copy(name);
    const bool added = lower && json_object_set_new(names, lower, json_true()) == 0;
    free(lower);
    return added;
}

/* Adds the whole key of everything under `node` that is not a map. */
static bool add_leaves(json_t *keys, json_t *node, const char *prefix) {
    const char *name = NULL;
    json_t *value = NULL;
    bool added = true;
    json_object_foreach(node, name, value) {
        char *key = text_format("%s%s%s", prefix, name, json_is_object(value) ? "." : "");
        added &=
            key && (json_is_object(value) ? add_leaves(keys, value, key) : add_name(keys, key));
        free(key);
    }
    return added;
}

static foil_status list_keys(json_t **keys) {
    *keys = json_object();
    return *keys && add_leaves(*keys, file.root, "") && add_leaves(*keys, environment, "") &&
                   add_leaves(*keys, overrides, "")
               ? FOIL_OK
               : core_out_of_memory();
}

static foil_status check_is_map(const char *key) {
    const json_t *value = project_file_get(&file, key);
    if (!value || json_is_object(value))
        return FOIL_OK;
    return core_fail(FOIL_ERROR_INVALID, "'%s' must be a map (from %s)", key, file.path);
}

foil_status core_preference_option_names(const char *backend_name, json_t **names) {
    char *map = text_format("backends.%s", backend_name);
    json_t *keys = NULL;
    *names = json_object();
    foil_status status = enter(true);
    if (status == FOIL_OK)
        status = map && *names ? list_keys(&keys) : core_out_of_memory();
    if (status == FOIL_OK)
        status = check_is_map("backends");
    if (status == FOIL_OK)
        status = check_is_map(map);
    core_shared_unlock(&guard);
    const char *key = NULL;
    json_t *unused = NULL;
    json_object_foreach(keys, key, unused) {
        if (status == FOIL_OK && text_starts_with(key, map) && key[strlen(map)] == '.' &&
            !add_name(*names, key + strlen(map) + 1))
            status = core_out_of_memory();
    }
    json_decref(keys);
    free(map);
    return status;
}

static foil_status edit(const foil_option *changes, size_t count) {
    project_file edited;
    foil_status status = enter(false);
    if (status == FOIL_OK)
        status = project_file_edit(&edited, NULL, changes, count);
    if (status == FOIL_OK) {
        project_file_free(&file);
        file = edited;
        core_preference_generation++;
    }
    core_shared_unlock(&guard);
    return status;
}

foil_status core_backend_name(const char *name, const char **known) {
    static const char *const names[] = {"emulator", "metal"};
    for (int i = 0; i < FOIL_COUNT(names); i++) {
        if (text_equal_any_case(name, names[i])) {
            *known = names[i];
            return FOIL_OK;
        }
    }
    return core_fail(FOIL_ERROR_INVALID, "backend must be emulator or metal, not '%s'", name);
}

foil_status foil_set_backend(const char *name, const foil_option *options, int64_t option_count) {
    const char *known = NULL;
    foil_status status = name ? core_backend_name(name, &known) : core_null(__func__, "the name");
    if (status == FOIL_OK)
        status = core_check_list(options, option_count, __func__, "options");
    if (status != FOIL_OK)
        return status;
    foil_option *changes = calloc((size_t)option_count + 1, sizeof *changes);
    if (!changes)
        return core_out_of_memory();
    for (int64_t i = 0; i < option_count && status == FOIL_OK; i++) {
        status = check_key(options[i].name, __func__);
        changes[i].value = options[i].value;
        if (status == FOIL_OK &&
            !(changes[i].name = text_format("backends.%s.%s", known, options[i].name)))
            status = core_out_of_memory();
    }
    changes[option_count] = (foil_option){"backend", known};
    if (status == FOIL_OK)
        status = edit(changes, (size_t)option_count + 1);
    for (int64_t i = 0; i < option_count; i++)
        free((char *)changes[i].name);
    free(changes);
    return status;
}

foil_status foil_preference_set(const char *key, const char *value) {
    foil_status status = value ? check_key(key, __func__) : core_null(__func__, "the value");
    if (status == FOIL_OK && text_equal_any_case(key, "backend"))
        status = core_backend_name(value, &value);
    return status == FOIL_OK ? edit(&(foil_option){key, value}, 1) : status;
}

foil_status foil_preference_unset(const char *key) {
    const foil_status status = check_key(key, __func__);
    return status == FOIL_OK ? edit(&(foil_option){key, NULL}, 1) : status;
}

foil_status foil_preference_override(const char *key, const char *value) {
    foil_status status = check_key(key, __func__);
    if (status != FOIL_OK)
        return status;
    char *lower = lower_copy(key);
    status = enter(false);
    if (status == FOIL_OK && lower && !value)
        json_object_del(overrides, lower);
    else if (status == FOIL_OK &&
             (!lower || json_object_set_new(overrides, lower, json_string_nocheck(value)) != 0))
        status = core_out_of_memory();
    core_preference_generation++;
    core_shared_unlock(&guard);
    free(lower);
    return status;
}

foil_status foil_preference_get(const char *key, char **value, foil_origin *origin) {
    if (!value)
        return core_null(__func__, "the result's address");
    core_preference found = {0};
    foil_status status = check_key(key, __func__);
    if (status == FOIL_OK)
        status = core_preference_find(key, &found);
    *value = found.value;
    if (origin)
        *origin = found.origin;
    free(found.source);
    if (status == FOIL_OK && !found.value)
        return core_fail(FOIL_ERROR_NOT_FOUND, "the preference '%s' is not set", key);
    return status;
}

foil_status foil_preferences_describe(char **text) {
    if (!text)
        return core_null(__func__, "the result's address");
    text_buffer lines = {0};
    json_t *keys = NULL;
    foil_status status = enter(true);
    if (status == FOIL_OK)
        status = list_keys(&keys);
    const char *key = NULL;
    json_t *unused = NULL;
    json_object_foreach(keys, key, unused) {
        core_preference found = {0};
        if (status == FOIL_OK)
            status = find(key, &found);
        if (found.value)
            text_printf(&lines, "%s = %s (%s)\n", key, found.value, found.source);
        core_preference_free(&found);
    }
    core_shared_unlock(&guard);
    json_decref(keys);
    *text = status == FOIL_OK ? text_take(&lines) : NULL;
    text_free(&lines);
    return status == FOIL_OK && !*text ? core_out_of_memory() : status;
}

foil_status foil_preferences_reload(void) {
    foil_status status = enter(false);
    json_t *fresh = read_environment();
    if (status == FOIL_OK && !fresh)
        status = core_out_of_memory();
    if (status == FOIL_OK) {
        json_decref(environment);
        environment = json_incref(fresh);
        project_file_free(&file);
        status = project_file_load(&file);
        core_preference_generation++;
    }
    core_shared_unlock(&guard);
    json_decref(fresh);
    return status;
}
