/* NSArray, NSDictionary and NSEnumerator. Metal's collections are small, so look-up is linear. */
#include "emulator/framework/foundation/foundation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct ns_enumerator {
    ns_object base;
    ns_array *items;
    size_t next;
} ns_enumerator;

ns_array *array_new(void) {
    return object_new(&ns_array_class);
}

ns_array *array_new_copy(const ns_array *array) {
    ns_array *copy = array_new();
    array_extend(copy, array);
    return copy;
}

void array_adopt(ns_array *array, const void *item) {
    array->items = (void **)grow_by_one((void *)array->items, array->count, sizeof item);
    array->items[array->count++] = (void *)item;
}

size_t array_find(const ns_array *array, const void *item) {
    const bool by_value = object_is(item, &ns_string_class) || object_is(item, &ns_number_class);
    size_t i = 0;
    while (i < array->count && array->items[i] != item &&
           !(by_value && object_equals(item, array->items[i]))) {
        i++;
    }
    return i;
}

void array_remove(ns_array *array, size_t index) {
    void *item = array->items[index];
    memmove((void *)&array->items[index], (void *)&array->items[index + 1],
            (--array->count - index) * sizeof item);
    object_release(item);
}

void array_include(ns_array *array, const void *item) {
    if (array_find(array, item) == array->count)
        array_adopt(array, object_retain(item));
}

void array_exclude(ns_array *array, const void *item) {
    const size_t index = array_find(array, item);
    if (index < array->count)
        array_remove(array, index);
}

void array_extend(ns_array *array, const ns_array *more) {
    for (size_t i = 0; i < more->count; i++)
        array_adopt(array, object_retain(more->items[i]));
}

void array_clear(ns_array *array) {
    while (array->count > 0)
        object_release(array->items[--array->count]);
}

static void destroy_array(void *object) {
    array_clear(object);
    free((void *)((ns_array *)object)->items);
}

static ns_array *init_array(RECEIVER(ns_array), const void *const *objects, uint64_t count) {
    REQUIRE_ARRAY(objects, count);
    for (uint64_t i = 0; i < count; i++) {
        REQUIRE_KIND(objects[i], ns_object_class);
        array_adopt(self, object_retain(objects[i]));
    }
    return self;
}

static ns_array *array_with_objects(CLASS_RECEIVER, const void *const *objects, uint64_t count) {
    return object_autorelease(init_array(array_new(), cmd, objects, count));
}

static ns_array *array_with_object(CLASS_RECEIVER, const void *object) {
    return array_with_objects(self, cmd, &object, 1);
}

static ns_array *empty_array(CLASS_RECEIVER) {
    return array_with_objects(self, cmd, NULL, 0);
}

static uint64_t array_count(RECEIVER(ns_array)) {
    return self->count;
}

static void *object_at(RECEIVER(ns_array), uint64_t index) {
    REQUIRE(index < self->count, "index %" PRIu64 " is beyond the array's %zu objects", index,
            self->count);
    return self->items[index];
}

static void *first_object(RECEIVER(ns_array)) {
    return self->count > 0 ? self->items[0] : NULL;
}

static bool contains_object(RECEIVER(ns_array), const void *object) {
    return array_find(self, object) < self->count;
}

static ns_enumerator *enumerate_array(RECEIVER(ns_array)) {
    ns_enumerator *enumerator = object_new(&ns_enumerator_class);
    enumerator->items = object_retain(self);
    return object_autorelease(enumerator);
}

class_spec ns_array_class = {
    .name = "NSArray",
    .size = sizeof(ns_array),
    .destroy = destroy_array,
    .class_methods =
        (const method_spec[]){
            METHOD("array", "@#:", empty_array),
            METHOD("arrayWithObject:", "@#:@", array_with_object),
            METHOD("arrayWithObjects:count:", "@#:^@Q", array_with_objects),
            {0},
        },
    .methods =
        (const method_spec[]){
            METHOD("initWithObjects:count:", "@@:^@Q", init_array),
            METHOD("count", "Q@:", array_count),
            METHOD("objectAtIndex:", "@@:Q", object_at),
            METHOD("objectAtIndexedSubscript:", "@@:Q", object_at),
            METHOD("firstObject", "@@:", first_object),
            METHOD("containsObject:", "B@:@", contains_object),
            METHOD("objectEnumerator", "@@:", enumerate_array),
            {0},
        },
};

static void *next_object(RECEIVER(ns_enumerator)) {
    return self->items && self->next < self->items->count ? self->items->items[self->next++] : NULL;
}

static ns_array *remaining_objects(RECEIVER(ns_enumerator)) {
    ns_array *rest = array_new();
    for (void *item = next_object(self, cmd); item != NULL; item = next_object(self, cmd))
        array_adopt(rest, object_retain(item));
    return object_autorelease(rest);
}

static void destroy_enumerator(void *object) {
    object_release(((ns_enumerator *)object)->items);
}

class_spec ns_enumerator_class = {
    .name = "NSEnumerator",
    .size = sizeof(ns_enumerator),
    .destroy = destroy_enumerator,
    .methods =
        (const method_spec[]){
            METHOD("nextObject", "@@:", next_object),
            METHOD("allObjects", "@@:", remaining_objects),
            {0},
        },
};

void dictionary_set(ns_dictionary *dictionary, const void *key, const void *value) {
    const size_t index = array_find(dictionary->keys, key);
    array_adopt(dictionary->keys, object_retain(key));
    array_adopt(dictionary->values, object_retain(value));
    if (index + 1 < dictionary->keys->count) {
        array_remove(dictionary->keys, index);
        array_remove(dictionary->values, index);
    }
}

void *dictionary_get(const ns_dictionary *dictionary, const void *key) {
    const size_t index = array_find(dictionary->keys, key);
    return index < dictionary->values->count ? dictionary->values->items[index] : NULL;
}

static void make_dictionary_empty(void *object) {
    ns_dictionary *self = object;
    self->keys = array_new();
    self->values = array_new();
}

static ns_dictionary *init_dictionary(RECEIVER(ns_dictionary), const void *const *objects,
                                      const void *const *keys, uint64_t count) {
    REQUIRE_ARRAY(objects, count);
    REQUIRE_ARRAY(keys, count);
    for (uint64_t i = 0; i < count; i++) {
        REQUIRE_KIND(keys[i], ns_object_class);
        REQUIRE_KIND(objects[i], ns_object_class);
        dictionary_set(self, keys[i], objects[i]);
    }
    return self;
}

static ns_dictionary *dictionary_with_objects(CLASS_RECEIVER, const void *const *objects,
                                              const void *const *keys, uint64_t count) {
    return object_autorelease(
        init_dictionary(object_new(&ns_dictionary_class), cmd, objects, keys, count));
}

static ns_dictionary *dictionary_with_object(CLASS_RECEIVER, const void *object, const void *key) {
    return dictionary_with_objects(self, cmd, &object, &key, 1);
}

static ns_dictionary *empty_dictionary(CLASS_RECEIVER) {
    return dictionary_with_objects(self, cmd, NULL, NULL, 0);
}

static uint64_t dictionary_count(RECEIVER(ns_dictionary)) {
    return self->keys->count;
}

static void *object_for_key(RECEIVER(ns_dictionary), const void *key) {
    return dictionary_get(self, key);
}

static ns_enumerator *enumerate_keys(RECEIVER(ns_dictionary)) {
    return enumerate_array(self->keys, cmd);
}

class_spec ns_dictionary_class = {
    .name = "NSDictionary",
    .size = sizeof(ns_dictionary),
    .set_defaults = make_dictionary_empty,
    .class_methods =
        (const method_spec[]){
            METHOD("dictionary", "@#:", empty_dictionary),
            METHOD("dictionaryWithObject:forKey:", "@#:@@", dictionary_with_object),
            METHOD("dictionaryWithObjects:forKeys:count:", "@#:^@^@Q", dictionary_with_objects),
            {0},
        },
    .methods =
        (const method_spec[]){
            METHOD("initWithObjects:forKeys:count:", "@@:^@^@Q", init_dictionary),
            METHOD("count", "Q@:", dictionary_count),
            METHOD("objectForKey:", "@@:@", object_for_key),
            METHOD("objectForKeyedSubscript:", "@@:@", object_for_key),
            METHOD("keyEnumerator", "@@:", enumerate_keys),
            {0},
        },
    .properties =
        (const property_spec[]){
            READONLY("allKeys", ns_dictionary, keys),
            READONLY("allValues", ns_dictionary, values),
            {0},
        },
};
