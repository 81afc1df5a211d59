#include "core/texture/sampler_text.h"

#include "core/error.h"
#include "support/number.h"

#include <stdlib.h>
#include <string.h>

/* Each list is in the order of its enumeration. */
static const char *const coordinates[] = {"normalized", "pixel", NULL};
static const char *const filters[] = {"nearest", "linear", "bicubic", NULL};
static const char *const mip_filters[] = {"none", "nearest", "linear", NULL};
static const char *const modes[] = {
    "clamp_to_edge", "mirror_clamp_to_edge", "repeat", "mirrored_repeat",
    "clamp_to_zero", "clamp_to_border",      NULL};
static const char *const borders[] = {"transparent_black", "opaque_black", "opaque_white", NULL};
static const char *const comparisons[] = {"never",         "less",    "equal",
                                          "less_equal",    "greater", "not_equal",
                                          "greater_equal", "always",  NULL};

enum {
    COORD,
    MIN_FILTER,
    MAG_FILTER,
    MIP_FILTER,
    S_ADDRESS,
    T_ADDRESS,
    R_ADDRESS,
    BORDER,
    COMPARE,
    CHOICE_COUNT
};

/* The first CHOICE_COUNT keys each set their own choice, and the rest set several. */
static const struct {
    const char *name;
    const char *const *values;
    int first, last;
} keys[] = {
    {"coord", coordinates, COORD, COORD},
    {"min_filter", filters, MIN_FILTER, MIN_FILTER},
    {"mag_filter", filters, MAG_FILTER, MAG_FILTER},
    {"mip_filter", mip_filters, MIP_FILTER, MIP_FILTER},
    {"s_address", modes, S_ADDRESS, S_ADDRESS},
    {"t_address", modes, T_ADDRESS, T_ADDRESS},
    {"r_address", modes, R_ADDRESS, R_ADDRESS},
    {"border_color", borders, BORDER, BORDER},
    {"compare_func", comparisons, COMPARE, COMPARE},
    {"filter", filters, MIN_FILTER, MAG_FILTER},
    {"address", modes, S_ADDRESS, R_ADDRESS},
};

static foil_status parse_choice(const char *name, const char *value,
                                unsigned choices[CHOICE_COUNT]) {
    int key = 0;
    while (key < FOIL_COUNT(keys) && strcmp(keys[key].name, name) != 0)
        key++;
    if (key == FOIL_COUNT(keys)) {
        core_set_error("a sampler has no key '%s'; it has ", name);
        for (int i = 0; i < FOIL_COUNT(keys); i++)
            core_set_error("%s%s, ", foil_last_error(), keys[i].name);
        return core_fail(FOIL_ERROR_INVALID, "%smax_anisotropy and lod_clamp", foil_last_error());
    }
    const char *const *values = keys[key].values;
    for (unsigned i = 0; values[i]; i++) {
        if (strcmp(values[i], value) != 0)
            continue;
        for (int choice = keys[key].first; choice <= keys[key].last; choice++)
            choices[choice] = i;
        return FOIL_OK;
    }
    core_set_error("a sampler's %s cannot be '%s'; it is one of %s", name, value, values[0]);
    while (*++values)
        core_set_error("%s, %s", foil_last_error(), *values);
    return FOIL_ERROR_INVALID;
}

static foil_status parse_clamp(const char *value, foil_sampler_desc *desc) {
    const char *end = NULL;
    double most = 0;
    desc->clamps_lod = true;
    desc->lod_min = (float)number_round(number_scan(value, &end), NUMBER_FLOAT);
    if (end == value || *end != ':' || !number_parse_double(end + 1, &most))
        return core_fail(FOIL_ERROR_INVALID, "a sampler's lod_clamp is MIN:MAX, and not '%s'",
                         value);
    desc->lod_max = (float)number_round(most, NUMBER_FLOAT);
    return FOIL_OK;
}

static foil_status parse_pair(char *name, unsigned choices[CHOICE_COUNT], foil_sampler_desc *desc) {
    char *value = strchr(name, '=');
    int64_t number = 0;
    if (!value)
        return core_fail(FOIL_ERROR_INVALID,
                         "a sampler takes KEY=VALUE, such as filter=linear, and not '%s'", name);
    *value++ = '\0';
    if (strcmp(name, "lod_clamp") == 0)
        return parse_clamp(value, desc);
    if (strcmp(name, "max_anisotropy") == 0) {
        if (!number_parse_int64(value, &number) || number < 1 || number > 16)
            return core_fail(FOIL_ERROR_INVALID,
                             "a sampler's max_anisotropy is from 1 to 16, and not '%s'", value);
        desc->max_anisotropy = (int)number;
        return FOIL_OK;
    }
    /* MSL has a second name for the default. */
    const bool is_none = strcmp(name, "compare_func") == 0 && strcmp(value, "none") == 0;
    return parse_choice(name, is_none ? comparisons[0] : value, choices);
}

foil_status foil_sampler_parse(const char *text, foil_sampler_desc *desc) {
    if (!text || !desc)
        return core_null(__func__, text ? "desc" : "the text");
    char *copy = strdup(text);
    if (!copy)
        return core_out_of_memory();
    foil_sampler_desc parsed = {0};
    unsigned choices[CHOICE_COUNT] = {0};
    foil_status status = FOIL_OK;
    char *rest = NULL;
    for (char *pair = strtok_r(copy, ", ", &rest); pair && status == FOIL_OK;
         pair = strtok_r(NULL, ", ", &rest))
        status = parse_pair(pair, choices, &parsed);
    free(copy);
    TRY(status);
    parsed.pixel_coordinates = choices[COORD];
    parsed.min_filter = choices[MIN_FILTER];
    parsed.mag_filter = choices[MAG_FILTER];
    parsed.mip_filter = choices[MIP_FILTER];
    for (int axis = 0; axis < 3; axis++)
        parsed.address[axis] = choices[S_ADDRESS + axis];
    parsed.border_color = choices[BORDER];
    parsed.compare = choices[COMPARE];
    *desc = parsed;
    return FOIL_OK;
}

void core_sampler_print(const foil_sampler_desc *desc, text_buffer *text) {
    const unsigned choices[CHOICE_COUNT] = {
        desc->pixel_coordinates, desc->min_filter,   desc->mag_filter,
        desc->mip_filter,        desc->address[0],   desc->address[1],
        desc->address[2],        desc->border_color, desc->compare};
    const size_t start = text->length;
    char least[NUMBER_TEXT_SIZE];
    char most[NUMBER_TEXT_SIZE];
    for (int i = 0; i < CHOICE_COUNT; i++)
        if (choices[i])
            text_printf(text, "%s%s=%s", text->length > start ? "," : "", keys[i].name,
                        keys[i].values[choices[i]]);
    if (desc->max_anisotropy > 1)
        text_printf(text, "%smax_anisotropy=%d", text->length > start ? "," : "",
                    desc->max_anisotropy);
    if (desc->clamps_lod)
        text_printf(text, "%slod_clamp=%s:%s", text->length > start ? "," : "",
                    number_print(desc->lod_min, NUMBER_FLOAT, least),
                    number_print(desc->lod_max, NUMBER_FLOAT, most));
}
