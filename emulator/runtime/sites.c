/* The names of the values that sites.h lists. */
#include "emulator/runtime/sites.h"

const char *const object_kind_names[] = {
#define OBJECT_KIND(NAME, name) #name,
#include "emulator/runtime/sites.def"
    NULL};

const char *const site_kind_names[] = {
#define SITE_KIND(NAME, name) #name,
#include "emulator/runtime/sites.def"
    NULL};

const char *const site_overflow_names[] = {
#define SITE_OVERFLOW_KIND(NAME, name) #name,
#include "emulator/runtime/sites.def"
    NULL};

const char *const site_licence_names[] = {
#define SITE_LICENCE(NAME, name, wording) #name,
#include "emulator/runtime/sites.def"
    NULL};

const char *const site_effect_names[] = {
#define SITE_EFFECT(NAME, name) #name,
#include "emulator/runtime/sites.def"
    NULL};

const char *const site_operator_names[] = {
#define FOIL_OPERATOR(NAME, name) #name,
#include "emulator/stdlib/foil_internal/selectors.def"
    NULL};

const char *const site_number_names[] = {
#define FOIL_NUMBER(NAME, name) #name,
#include "emulator/stdlib/foil_internal/selectors.def"
    NULL};

const char *const site_fold_names[] = {
#define FOIL_FOLD(NAME, name) #name,
#include "emulator/stdlib/foil_internal/selectors.def"
    NULL};

const char *const site_scope_names[] = {
#define FOIL_SCOPE(NAME, name) #name,
#include "emulator/stdlib/foil_internal/selectors.def"
    NULL};

int site_find_name(const char *const *names, const char *name) {
    for (int i = 0; name && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}
