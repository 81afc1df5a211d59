/* NSValue, NSNumber and NSNull. A value is some bytes and their @encode string. A number is a
 * value too, and also keeps its magnitude, from which it gives any other type. */
#include "emulator/framework/foundation/foundation.h"

#include "support/hash.h"
#include "support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ns_object base;
    char *type;
    void *bytes;
    size_t size;
} ns_value;

struct ns_number {
    ns_value value;
    long double magnitude; /* holds every 64-bit integer exactly on x86-64 and aarch64 */
    char letter;
};

extern class_spec ns_value_class, ns_null_class;

/* Values */

typedef struct {
    size_t size, alignment; /* an alignment of 0 means that the encoding is not understood */
} layout;

static layout read_layout(const char **type);

static layout read_members(const char **type, char closer) {
    layout all = {0, 1};
    *type += strcspn(*type, (const char[]){'=', closer, '\0'});
    for (*type += **type == '='; **type != closer;) {
        const layout member = read_layout(type);
        if (member.alignment == 0)
            return member;
        const size_t start =
            closer == ')' ? 0 : (all.size + member.alignment - 1) & -member.alignment;
        all.size = start + member.size > all.size ? start + member.size : all.size;
        all.alignment = member.alignment > all.alignment ? member.alignment : all.alignment;
    }
    ++*type;
    return (layout){(all.size + all.alignment - 1) & -all.alignment, all.alignment};
}

static layout read_layout(const char **type) {
    static const char letters[] = "cCBsSiIlLfqQd*@#:D";
    static const size_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 4, 4, 4, 8, 8, 8, 8, 8, 8, 8, 16};
    *type += strspn(*type, "r");
    const char letter = **type;
    if (letter == '\0')
        return (layout){0};
    ++*type;
    if (letter == '{' || letter == '(')
        return read_members(type, letter == '{' ? '}' : ')');
    if (letter == '[') {
        const size_t count = strtoul(*type, (char **)type, 10);
        const layout element = read_layout(type);
        *type += **type == ']';
        return (layout){count * element.size, element.alignment};
    }
    if (letter == '^') {
        (void)read_layout(type);
        return (layout){sizeof(void *), sizeof(void *)};
    }
    *type += letter == '@' && **type == '?';
    const char *known = strchr(letters, letter);
    return known != NULL ? (layout){sizes[known - letters], sizes[known - letters]} : (layout){0};
}

static ns_value *init_value(RECEIVER(ns_value), const void *bytes, const char *type) {
    ENSURE(bytes != NULL && type != NULL, "bytes and type must not be NULL");
    const layout found = read_layout(&(const char *){type});
    ENSURE(found.alignment != 0, "the size of the type %s is unknown", type);
    self->type = duplicate(type, strlen(type) + 1);
    self->bytes = duplicate(bytes, found.size);
    self->size = found.size;
    return self;
}

static ns_value *init_with_pointer(RECEIVER(ns_value), const void *pointer, const char *type) {
    return init_value(self, cmd, &pointer, type);
}

static ns_value *init_with_range(RECEIVER(ns_value), ns_range range) {
    return init_value(self, cmd, &range, "{_NSRange=QQ}");
}

static void get_value(RECEIVER(const ns_value), void *value, uint64_t size) {
    ENSURE(size == self->size, "the value has %zu bytes, not %zu", self->size, (size_t)size);
    memcpy(value, self->bytes, size);
}

static void get_whole_value(RECEIVER(const ns_value), void *value) {
    get_value(self, cmd, value, self->size);
}

static void *pointer_value(RECEIVER(const ns_value)) {
    void *pointer = NULL;
    get_value(self, cmd, &pointer, sizeof pointer);
    return pointer;
}

static ns_range range_value(RECEIVER(const ns_value)) {
    ns_range range;
    get_value(self, cmd, &range, sizeof range);
    return range;
}

static bool is_equal_value(RECEIVER(const ns_value), const ns_value *other) {
    return object_is(other, &ns_value_class) && self->type != NULL && other->type != NULL &&
           strcmp(self->type, other->type) == 0 &&
           memcmp(self->bytes, other->bytes, self->size) == 0;
}

static uint64_t hash_value(RECEIVER(const ns_value)) {
    return hash_bytes(self->bytes, self->size);
}

static void destroy_value(void *object) {
    ns_value *self = object;
    free(self->type);
    free(self->bytes);
}

/* Numbers */

static uint64_t integer_bits(RECEIVER(const ns_number)) {
    const long double value = isnan(self->magnitude) ? 0 : self->magnitude;
    if (value >= 0)
        return value < UINT64_MAX ? (uint64_t)value : UINT64_MAX;
    return (uint64_t)(value > INT64_MIN ? (int64_t)value : INT64_MIN);
}

static long double real_value(RECEIVER(const ns_number)) {
    return self->magnitude;
}

/* Both processors are little-endian, so a narrow integer is the start of a wide one. */
static ns_number *init_number(RECEIVER(ns_number), long double value, char letter) {
    /* char is unsigned on Linux for arm64, and signed on a Mac. */
    self->magnitude = letter == 'c' && value > INT8_MAX ? value - 256 : value;
    self->letter = letter;
    const void *bytes = letter == 'f'   ? (const void *)&(float){(float)value}
                        : letter == 'd' ? (const void *)&(double){(double)value}
                                        : (const void *)&(uint64_t){integer_bits(self, cmd)};
    (void)init_value(&self->value, cmd, bytes, (const char[]){letter == 'B' ? 'c' : letter, '\0'});
    return self;
}

ns_number *number_new(long double value, char type) {
    return init_number(object_new(&ns_number_class), NULL, value, type);
}

/* Programs compare with @YES and @NO by address. */
static ns_number *booleans[2];

static void make_booleans(void) {
    object_make_immortal(booleans[false] = number_new(0, 'B'));
    object_make_immortal(booleans[true] = number_new(1, 'B'));
}

ns_number *number_of_bool(bool value) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_booleans);
    return booleans[value];
}

static ns_number *shared_bool(CLASS_RECEIVER, bool value) {
    return number_of_bool(value);
}

long double number_value(const ns_number *number) {
    return number->magnitude;
}

char number_type(const ns_number *number) {
    return number->letter;
}

ns_string *number_new_text(const ns_number *number) {
    if (number->letter != 'f' && number->letter != 'd')
        return string_new_format("%.0Lf", number->magnitude);
    char text[NUMBER_TEXT_SIZE];
    return string_new(number_print((double)number->magnitude,
                                   number->letter == 'f' ? NUMBER_FLOAT : NUMBER_DOUBLE, text));
}

static ns_string *get_text(RECEIVER(const ns_number)) {
    return object_autorelease(number_new_text(self));
}

/* NaN equals itself, and comes before every other number. */
static int64_t compare(RECEIVER(const ns_number), const ns_number *other) {
    if (isnan(self->magnitude) || isnan(other->magnitude))
        return !isnan(self->magnitude) - !isnan(other->magnitude);
    return (self->magnitude > other->magnitude) - (self->magnitude < other->magnitude);
}

static bool is_equal_number(RECEIVER(const ns_number), const ns_number *other) {
    return object_is(other, &ns_number_class) && compare(self, cmd, other) == NSOrderedSame;
}

void *null_object(void) {
    static _Atomic(void *) null;
    return shared_instance(&null, &ns_null_class);
}

class_spec ns_value_class = {.name = "NSValue", .size = sizeof(ns_value), .destroy = destroy_value};
class_spec ns_number_class = {
    .name = "NSNumber", .super = &ns_value_class, .size = sizeof(ns_number)};
class_spec ns_null_class = {.name = "NSNull", .size = sizeof(ns_object)};

#include "methods/foundation/value.inc"
