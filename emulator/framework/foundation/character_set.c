/* NSCharacterSet: some classes of the C library's, a range, or the characters of a string. */
#include "emulator/framework/foundation/foundation.h"

#include <wctype.h>

enum { SPACES = 1, NEWLINES = 2, DIGITS = 4, LETTERS = 8, LOWER = 16, UPPER = 32 };

struct ns_character_set {
    ns_object base;
    unsigned classes;
    ns_range range;
    ns_string *members;
    bool is_inverted;
};

static unsigned classes_of(uint32_t point) {
    const locale_t locale = unicode_locale();
    /* The C library leaves out the spaces that do not break, and calls only ASCII's digits so. */
    if ((point >= '\n' && point <= '\r') || point == 0x85 || point == 0x2028 || point == 0x2029)
        return NEWLINES;
    if (iswblank_l(point, locale) || point == 0xa0 || point == 0x2007 || point == 0x202f)
        return SPACES;
    return (iswdigit_l(point, locale) ? DIGITS : 0) | (iswalpha_l(point, locale) ? LETTERS : 0) |
           (iswlower_l(point, locale) ? LOWER : 0) | (iswupper_l(point, locale) ? UPPER : 0);
}

bool character_set_has(const ns_character_set *set, uint32_t point) {
    bool has = (classes_of(point) & set->classes) != 0 || NSLocationInRange(point, set->range);
    const ns_string *members = set->members != NULL ? set->members : STRING("");
    const char *at = string_utf8(members);
    for (const char *end = at + string_size(members); !has && at < end;)
        has = utf8_next(&at) == point;
    return has != set->is_inverted;
}

/* Programs ask for these in loops with no pool, so each is made once. */
static ns_character_set *standard(CLASS_RECEIVER, unsigned classes) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static ns_character_set *made[2 * UPPER];
    pthread_mutex_lock(&lock);
    if (made[classes] == NULL) {
        object_make_immortal(made[classes] = object_new(&ns_character_set_class));
        made[classes]->classes = classes;
    }
    pthread_mutex_unlock(&lock);
    return made[classes];
}

ns_character_set *character_set_of_white_space(void) {
    return standard(Nil, NULL, SPACES | NEWLINES);
}

static ns_character_set *init_with_string(RECEIVER(ns_character_set), const ns_string *string) {
    self->members = object_clone(string);
    return self;
}

static ns_character_set *init_with_range(RECEIVER(ns_character_set), ns_range range) {
    self->range = range;
    return self;
}

static ns_character_set *inverted(RECEIVER(const ns_character_set)) {
    ns_character_set *set = object_copy_fields(self);
    (void)object_retain(set->members);
    set->is_inverted = !set->is_inverted;
    return object_autorelease(set);
}

static bool is_member(RECEIVER(const ns_character_set), unichar character) {
    return character_set_has(self, character);
}

static void destroy(void *object) {
    object_release(((ns_character_set *)object)->members);
}

class_spec ns_character_set_class = {
    .name = "NSCharacterSet", .size = sizeof(ns_character_set), .destroy = destroy};

#include "methods/foundation/character_set.inc"
