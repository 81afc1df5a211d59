#include "core/report/suppress.h"

#include "core/config/preferences.h"
#include "core/error.h"
#include "support/number.h"
#include "support/text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t kinds;
    const char *kernel;
    char file[1024]; /* empty for any */
    int64_t line;    /* 0 for any */
} rule;

static foil_status read_line(rule *self, const json_t *value) {
    const char *text = json_string_value(value);
    const char *colon = text ? strrchr(text, ':') : NULL;
    if (colon)
        (void)snprintf(self->file, sizeof self->file, "%.*s", (int)(colon - text), text);
    self->line = json_integer_value(value);
    if ((text && !number_parse_int64(colon ? colon + 1 : text, &self->line)) || self->line < 1)
        return core_fail(FOIL_ERROR_INVALID, "'line' must be a number from 1, or FILE:NUMBER");
    return FOIL_OK;
}

static foil_status read_key(rule *self, const char *key, const json_t *value) {
    const char *text = json_string_value(value);
    if (text_equal_any_case(key, "line"))
        return read_line(self, value);
    if (!text)
        return core_fail(FOIL_ERROR_INVALID, "'%s' must be a string", key);
    if (text_equal_any_case(key, "kind"))
        return foil_checks_parse(text, &self->kinds);
    if (text_equal_any_case(key, "kernel"))
        self->kernel = text;
    else if (text_equal_any_case(key, "file"))
        (void)snprintf(self->file, sizeof self->file, "%s", text);
    else if (!text_equal_any_case(key, "reason"))
        return core_fail(FOIL_ERROR_INVALID,
                         "there is no key '%s'; the keys are kind, kernel, file, line and reason",
                         key);
    return FOIL_OK;
}

static foil_status read_rule(rule *self, json_t *entry) {
    *self = (rule){.kinds = UINT32_MAX};
    if (json_object_size(entry) == 0)
        return core_fail(FOIL_ERROR_INVALID,
                         "it must be like {\"kind\": \"race\", \"kernel\": \"scan_*\"}");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(entry, key, value) {
        const foil_status status = read_key(self, key, value);
        if (status != FOIL_OK)
            return status;
    }
    if (self->kinds == UINT32_MAX)
        return core_fail(FOIL_ERROR_INVALID, "it needs a 'kind', which may be \"all\"");
    if (self->kinds == FOIL_CHECK_TIMEOUT)
        return core_fail(FOIL_ERROR_INVALID, "a timeout leaves work undone, so it cannot be "
                                             "suppressed; set 'timeout' instead");
    self->kinds &= ~(uint32_t)FOIL_CHECK_TIMEOUT;
    return FOIL_OK;
}

/* A pattern may leave out leading directories. */
static bool matches_path(const char *pattern, const char *path) {
    while (fnmatch(pattern, path, 0) != 0) {
        if (!(path = strchr(path, '/')))
            return false;
        path++;
    }
    return true;
}

static bool matches_frames(const rule *self, const foil_frame *frames, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if ((!self->line || self->line == frames[i].line) &&
            (!self->file[0] || matches_path(self->file, frames[i].file)))
            return true;
    return false;
}

static bool matches(const rule *self, const foil_report *report) {
    if (!(self->kinds & report->kind) ||
        (self->kernel && fnmatch(self->kernel, report->kernel, 0) != 0))
        return false;
    /* Which side of a race is reported depends on the order of running. */
    return (!self->line && !self->file[0]) ||
           matches_frames(self, report->frames, report->frame_count) ||
           (report->kind == FOIL_CHECK_RACE &&
            matches_frames(self, report->note_frames, report->note_frame_count));
}

/* `report` may be NULL. */
static foil_status apply_rules(const foil_report *report, bool *matched) {
    core_preference preference;
    foil_status status = core_preference_find("suppress", &preference);
    json_t *rules = preference.value ? json_loads(preference.value, 0, NULL) : NULL;
    if (preference.value && !json_is_array(rules))
        status = core_fail(FOIL_ERROR_INVALID, "%s: 'suppress' must be a list of rules",
                           preference.source);
    for (size_t i = 0; status == FOIL_OK && i < json_array_size(rules); i++) {
        rule each;
        if ((status = read_rule(&each, json_array_get(rules, i))) != FOIL_OK)
            core_set_error("%s: rule %zu of 'suppress': %s", preference.source, i + 1,
                           foil_last_error());
        else if (report && matches(&each, report))
            *matched = true;
    }
    json_decref(rules);
    core_preference_free(&preference);
    return status;
}

foil_status report_rules_validate(void) {
    bool matched = false;
    return apply_rules(NULL, &matched);
}

bool report_is_suppressed(const foil_report *report) {
    bool matched = false;
    return apply_rules(report, &matched) == FOIL_OK && matched;
}
