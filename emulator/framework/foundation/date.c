/* NSDate, which counts seconds from the start of 2001 in UTC, and dates as text. */
#include "emulator/framework/foundation/foundation.h"

#include <CoreFoundation/CoreFoundation.h>

#define DISTANT_PAST (-63114076800.0)
#define DISTANT_FUTURE 63113904000.0

struct ns_date {
    ns_object base;
    double time;
};

typedef struct {
    ns_object base;
    ns_string *pattern;
} ns_date_formatter;

static ns_date *init_date(RECEIVER(ns_date), double seconds, double origin) {
    self->time = origin + seconds;
    return self;
}

static ns_date *init_from_now(RECEIVER(ns_date), double seconds) {
    return init_date(self, cmd, seconds, CFAbsoluteTimeGetCurrent());
}

static ns_date *by_adding(RECEIVER(const ns_date), double seconds) {
    return object_autorelease(init_date(object_new(&ns_date_class), cmd, seconds, self->time));
}

ns_date *date_of_unix_time(double seconds) {
    return by_adding(&(const ns_date){.time = -NSTimeIntervalSince1970}, NULL, seconds);
}

struct timespec date_unix_time(const ns_date *date) {
    const double seconds =
        fmin(fmax(date->time, DISTANT_PAST), DISTANT_FUTURE) + NSTimeIntervalSince1970;
    return (struct timespec){(time_t)floor(seconds), (long)((seconds - floor(seconds)) * 1e9)};
}

uint64_t deadline_after(double seconds) {
    const double century = 3.2e9;
    if (seconds > century)
        return DISPATCH_TIME_FOREVER;
    return dispatch_time(DISPATCH_TIME_NOW, seconds > 0 ? (int64_t)ceil(seconds * 1e9) : 0);
}

uint64_t date_deadline(const ns_date *date) {
    return deadline_after(date != NULL ? date->time - CFAbsoluteTimeGetCurrent() : INFINITY);
}

static double since(RECEIVER(const ns_date), double origin) {
    return self->time - origin;
}

static double since_date(RECEIVER(const ns_date), const ns_date *other) {
    return self->time - other->time;
}

static int64_t compare(RECEIVER(const ns_date), const ns_date *other) {
    return (self->time > other->time) - (self->time < other->time);
}

/* The other date if the two are in this order, and otherwise the receiver. */
static const ns_date *choose(RECEIVER(const ns_date), const ns_date *other, int64_t order) {
    return compare(self, cmd, other) == order ? other : self;
}

static bool is_equal(RECEIVER(const ns_date), const ns_date *other) {
    return object_is(other, &ns_date_class) && self->time == other->time;
}

static uint64_t hash(RECEIVER(const ns_date)) {
    return (uint64_t)llround(self->time);
}

/* Text */

static void write_field(text_buffer *text, const struct tm *parts, const char *format) {
    char field[64];
    text_append(text, field, strftime_l(field, sizeof field, format, parts, unicode_locale()));
}

/* A run of `count` of one letter, by Unicode's date patterns. False for a letter that is unknown.
 */
static bool write_run(text_buffer *text, const struct tm *parts, double fraction, char letter,
                      int count) {
    const char *name = NULL;
    int number = 0;
    switch (letter) {
    case 'y': number = count == 2 ? parts->tm_year % 100 : parts->tm_year + 1900; break;
    case 'M':
        name = count > 3 ? "%B" : count == 3 ? "%b" : NULL;
        number = parts->tm_mon + 1;
        break;
    case 'd': number = parts->tm_mday; break;
    case 'H': number = parts->tm_hour; break;
    case 'h': number = ((parts->tm_hour + 11) % 12) + 1; break;
    case 'm': number = parts->tm_min; break;
    case 's': number = parts->tm_sec; break;
    case 'S': number = (int)(fraction * pow(10, count < 9 ? count : 9)); break;
    case 'E': name = count > 3 ? "%A" : "%a"; break;
    case 'a': name = "%p"; break;
    case 'Z': name = "%z"; break;
    default: return false;
    }
    if (name != NULL)
        write_field(text, parts, name);
    else
        text_printf(text, "%0*d", count, number);
    return true;
}

static ns_string *write_date(RECEIVER(const void), const ns_date *date, const char *pattern,
                             struct tm *(*split)(const time_t *, struct tm *)) {
    const struct timespec time = date_unix_time(date);
    struct tm parts;
    (void)split(&time.tv_sec, &parts);
    text_buffer text = {0};
    bool is_quoted = false;
    char unknown = 0;
    for (const char *at = pattern; *at != '\0' && unknown == 0;) {
        const int count = (int)strspn(at, (const char[]){*at, '\0'});
        const bool is_field = !is_quoted && text_lower(*at) >= 'a' && text_lower(*at) <= 'z';
        if (is_field && !write_run(&text, &parts, (double)time.tv_nsec / 1e9, *at, count))
            unknown = *at;
        else if (!is_field)
            text_append(&text, at, (size_t)(*at == '\'' ? count / 2 : count));
        is_quoted ^= *at == '\'' && count % 2 == 1;
        at += count;
    }
    ns_string *result = string_of(text_string(&text), text.length);
    text_free(&text);
    ENSURE(unknown == 0, "Foil's date patterns lack the letter %c", unknown);
    return result;
}

static ns_string *describe(RECEIVER(const ns_date)) {
    return write_date(self, cmd, self, "yyyy-MM-dd HH:mm:ss Z", gmtime_r);
}

static ns_string *format_date(RECEIVER(const ns_date_formatter), const ns_date *date) {
    return write_date(self, cmd, date, self->pattern ? string_utf8(self->pattern) : "",
                      localtime_r);
}

static ns_string *format_iso_date(RECEIVER(const void), const ns_date *date) {
    return write_date(self, cmd, date, "yyyy-MM-dd'T'HH:mm:ss'Z'", gmtime_r);
}

static void set_to_now(void *object) {
    (void)init_from_now(object, NULL, 0);
}

class_spec ns_date_class = {.name = "NSDate", .size = sizeof(ns_date), .set_defaults = set_to_now};
class_spec ns_date_formatter_class = {.name = "NSDateFormatter", .size = sizeof(ns_date_formatter)};
class_spec ns_iso_formatter_class = {.name = "NSISO8601DateFormatter", .size = sizeof(ns_object)};

#include "methods/foundation/date.inc"
