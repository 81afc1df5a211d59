/* The names of the checks. */
#include "core/error.h"
#include "support/text.h"

#include <foil/report.h>
#include <stdio.h>
#include <string.h>

static const char *const names[] = {
    "out-of-bounds", "misaligned", "barrier-divergence",
    "timeout",       "race",       "uninitialized",
    "inactive-lane", "overflow",   "unsynchronized",
    "api-misuse",    "assert",     "undefined",
    "fast-math",     "nan",        "sampled",
    "assert-calls",
};

static const struct {
    const char *name;
    uint32_t checks;
} sets[] = {
    {"default", FOIL_CHECK_OUT_OF_BOUNDS | FOIL_CHECK_MISALIGNED | FOIL_CHECK_BARRIER_DIVERGENCE |
                    FOIL_CHECK_TIMEOUT | FOIL_CHECK_API_MISUSE | FOIL_CHECK_ASSERT |
                    FOIL_CHECK_SAMPLED},
    {"all", ((1U << FOIL_COUNT(names)) - 1) & ~(unsigned)FOIL_CHECK_NAN},
    {"none", 0},
};

const char *foil_check_name(foil_check check) {
    for (int i = 0; i < FOIL_COUNT(names); i++)
        if ((unsigned)check == 1U << i)
            return names[i];
    return NULL;
}

static bool add_word(const char *word, uint32_t *checks) {
    for (int i = 0; i < FOIL_COUNT(names); i++) {
        if (text_equal_any_case(word, names[i])) {
            /* Whoever asks for `assert` by name expects assert() to work. */
            *checks |= 1U << i | (1U << i == FOIL_CHECK_ASSERT ? FOIL_CHECK_ASSERT_CALLS : 0);
            return true;
        }
    }
    for (int i = 0; i < FOIL_COUNT(sets); i++) {
        if (text_equal_any_case(word, sets[i].name)) {
            *checks |= sets[i].checks;
            return true;
        }
    }
    return false;
}

static foil_status fail_unknown(const char *word) {
    core_set_error("there is no check '%s'; checks must be default, all, none, or any of %s", word,
                   names[0]);
    for (int i = 1; i < FOIL_COUNT(names); i++)
        core_set_error("%s, %s", foil_last_error(), names[i]);
    return FOIL_ERROR_INVALID;
}

foil_status foil_checks_parse(const char *list, uint32_t *checks) {
    if (!list || !checks)
        return core_null(__func__, list ? "the result's address" : "the list");
    uint32_t bits = 0;
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ",");
        const char *end = at + length;
        while (length > 0 && at[length - 1] == ' ')
            length--;
        char word[64];
        snprintf(word, sizeof word, "%.*s",
                 length < sizeof word ? (int)length : (int)sizeof word - 1, at);
        if (!add_word(word, &bits))
            return fail_unknown(word);
        if (!*(at = end))
            break;
    }
    *checks = bits;
    return FOIL_OK;
}
