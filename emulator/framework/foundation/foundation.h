/* The little of Foundation that Metal's API needs. Functions named *_new return a reference that
 * the caller owns. */
#ifndef FOIL_FRAMEWORK_FOUNDATION_H
#define FOIL_FRAMEWORK_FOUNDATION_H

#include "emulator/framework/objc/object.h"
#include "emulator/framework/objc/validation.h"

#include <stdarg.h>

extern class_spec ns_string_class, ns_constant_string_class, ns_number_class, ns_array_class,
    ns_dictionary_class, ns_enumerator_class, ns_error_class, ns_url_class, ns_bundle_class;

/* Registers the classes above. */
void foundation_register(void);

/* Strings */

typedef struct ns_string ns_string;

/* What clang emits for MTLSTR("..."). */
typedef struct constant_string {
    const void *isa;
    int flags;
    const void *characters;
    long length;
} constant_string;

enum { CONSTANT_STRING_ASCII = 0x7c8, CONSTANT_CLASS_WORDS = 32 };

/* The name is the one that the compiler refers to. */
extern void *constant_string_isa[CONSTANT_CLASS_WORDS] __asm__("__CFConstantStringClassReference");

/* Defines one of Apple's exported string constants. */
#define EXPORT_STRING(name, text)                                                                  \
    static const constant_string name##_storage = {constant_string_isa, CONSTANT_STRING_ASCII,     \
                                                   text, sizeof(text) - 1};                        \
    const ns_string *const name = (const ns_string *)&name##_storage

ns_string *string_new(const char *utf8);
ns_string *string_new_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
ns_string *string_new_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));
/* Valid as long as the string is. */
const char *string_utf8(const ns_string *string);

/* Numbers */

typedef struct ns_number ns_number;
ns_string *number_new_text(const ns_number *number);

/* Collections, which hold a reference to each element. Only the framework appends to them. */

typedef struct ns_array {
    ns_object base;
    void **items;
    size_t count;
} ns_array;

typedef struct ns_dictionary {
    ns_object base;
    ns_array *keys, *values;
} ns_dictionary;

ns_array *array_new(void);
ns_array *array_new_copy(const ns_array *array);
/* Takes over the caller's reference to `item`. */
void array_adopt(ns_array *array, const void *item);
/* The index of the first equal item, or the array's count. */
size_t array_find(const ns_array *array, const void *item);
void array_remove(ns_array *array, size_t index);
/* These two treat the array as a set. */
void array_include(ns_array *array, const void *item);
void array_exclude(ns_array *array, const void *item);
void array_extend(ns_array *array, const ns_array *more);
void array_clear(ns_array *array);
void dictionary_set(ns_dictionary *dictionary, const void *key, const void *value);
void *dictionary_get(const ns_dictionary *dictionary, const void *key);

/* Errors */

typedef struct ns_error {
    ns_object base;
    ns_string *domain;
    int64_t code;
    ns_dictionary *user_info;
} ns_error;

ns_error *error_new(const ns_string *domain, int64_t code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The description of an error from error_new. */
const char *error_text(const ns_error *error);
/* Gives `error`, if any, to the caller of a method through its optional out-parameter. */
void error_hand_over(ns_error *error, ns_error **out);

/* Files */

typedef struct ns_url {
    ns_object base;
    ns_string *path;
} ns_url;

/* As for a command-line tool on a Mac, a bundle is a folder, and the main one holds the program. */
typedef struct ns_bundle {
    ns_object base;
    ns_string *path;
} ns_bundle;

ns_bundle *bundle_main(void);

#endif
