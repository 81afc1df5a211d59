/* NSNumber, whose use in Metal is the value of a preprocessor macro. */
#include "support/number.h"
#include "emulator/framework/foundation/foundation.h"

struct ns_number {
    ns_object base;
    long double value; /* holds every 64-bit integer exactly on x86-64 and aarch64 */
    char encoding;
};

ns_string *number_new_text(const ns_number *number) {
    if (number->encoding != 'f' && number->encoding != 'd')
        return string_new_format("%.0Lf", number->value);
    char text[NUMBER_TEXT_SIZE];
    return string_new(number_print((double)number->value,
                                   number->encoding == 'f' ? NUMBER_FLOAT : NUMBER_DOUBLE, text));
}

static ns_number *assign(ns_number *number, long double value, const char *encoding) {
    number->value = value;
    number->encoding = encoding[0];
    return number;
}

static uint64_t integer_bits(const ns_number *number) {
    if (number->value >= 0)
        return number->value < UINT64_MAX ? (uint64_t)number->value : UINT64_MAX;
    return (uint64_t)(number->value > INT64_MIN ? (int64_t)number->value : INT64_MIN);
}

/* The selector's two spellings of the type, the C type, its encoding, and how to read it. */
#define NUMBER_TYPES(X)                                                                            \
    X(Bool, "bool", bool, "B", self->value != 0)                                                   \
    X(Char, "char", signed char, "c", integer_bits(self))                                          \
    X(UnsignedChar, "unsignedChar", unsigned char, "C", integer_bits(self))                        \
    X(Short, "short", short, "s", integer_bits(self))                                              \
    X(UnsignedShort, "unsignedShort", unsigned short, "S", integer_bits(self))                     \
    X(Int, "int", int, "i", integer_bits(self))                                                    \
    X(UnsignedInt, "unsignedInt", unsigned, "I", integer_bits(self))                               \
    X(Long, "long", int64_t, "q", integer_bits(self))                                              \
    X(UnsignedLong, "unsignedLong", uint64_t, "Q", integer_bits(self))                             \
    X(LongLong, "longLong", int64_t, "q", integer_bits(self))                                      \
    X(UnsignedLongLong, "unsignedLongLong", uint64_t, "Q", integer_bits(self))                     \
    X(Integer, "integer", int64_t, "q", integer_bits(self))                                        \
    X(UnsignedInteger, "unsignedInteger", uint64_t, "Q", integer_bits(self))                       \
    X(Float, "float", float, "f", self->value)                                                     \
    X(Double, "double", double, "d", self->value)

#define DEFINE_METHODS(Name, name, type, encoding, read)                                           \
    static ns_number *init_##Name(RECEIVER(ns_number), type value) {                               \
        return assign(self, value, encoding);                                                      \
    }                                                                                              \
    static ns_number *with_##Name(CLASS_RECEIVER, type value) {                                    \
        return object_autorelease(assign(object_new(&ns_number_class), value, encoding));          \
    }                                                                                              \
    static type get_##Name(RECEIVER(ns_number)) {                                                  \
        return (type)(read);                                                                       \
    }
NUMBER_TYPES(DEFINE_METHODS)

static ns_string *get_text(RECEIVER(ns_number)) {
    return object_autorelease(number_new_text(self));
}

static bool is_equal(RECEIVER(ns_number), const ns_number *other) {
    return object_is(other, &ns_number_class) && self->value == other->value;
}

static uint64_t hash(RECEIVER(ns_number)) {
    return integer_bits(self);
}

#define CLASS_METHODS(Name, name, type, encoding, read)                                            \
    METHOD("numberWith" #Name ":", "@#:" encoding, with_##Name),
#define INSTANCE_METHODS(Name, name, type, encoding, read)                                         \
    METHOD("initWith" #Name ":", "@@:" encoding, init_##Name),                                     \
        METHOD(name "Value", encoding "@:", get_##Name),

class_spec ns_number_class = {
    .name = "NSNumber",
    .size = sizeof(ns_number),
    .class_methods = (const method_spec[]){NUMBER_TYPES(CLASS_METHODS){0}},
    .methods =
        (const method_spec[]){
            METHOD("stringValue", "@@:", get_text),
            METHOD("description", "@@:", get_text),
            METHOD("isEqual:", "B@:@", is_equal),
            METHOD("isEqualToNumber:", "B@:@", is_equal),
            METHOD("hash", "Q@:", hash),
            NUMBER_TYPES(INSTANCE_METHODS){0},
        },
};
