/* What the compiler calls in place of common messages, for strong variables and for the accessors
 * that it synthesises. */
#include "emulator/framework/objc/entry_points.h"

#include <Block.h>
#include <pthread.h>
#include <string.h>

/* Makes properties atomic. It is recursive because retain and C++'s copies can be a program's. */
static pthread_mutex_t property_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

id objc_alloc(Class cls) {
    return message_send(cls, SELECTOR("alloc"), NULL);
}

id objc_allocWithZone(Class cls) {
    return message_send(cls, SELECTOR("allocWithZone:"), NULL);
}

id objc_alloc_init(Class cls) {
    return message_send(objc_alloc(cls), SELECTOR("init"), NULL);
}

id objc_retain(id object) {
    return object_retain(object);
}

void objc_release(id object) {
    object_release(object);
}

/* Without ARC the compiler calls this for [object autorelease], which a class may override. */
id objc_autorelease(id object) {
    return message_send(object, SELECTOR("autorelease"), NULL);
}

id objc_retainAutorelease(id object) {
    return object_lend(object);
}

id objc_retainBlock(id block) {
    return _Block_copy(block);
}

void objc_storeStrong(id *location, id object) {
    id previous = *location;
    *location = object_retain(object);
    object_release(previous);
}

void *property_load(const void *field) {
    pthread_mutex_lock(&property_lock);
    void *value = object_lend(*(void *const *)field);
    pthread_mutex_unlock(&property_lock);
    return value;
}

void property_store(void *field, void *value) {
    pthread_mutex_lock(&property_lock);
    void *previous = *(void **)field;
    *(void **)field = value;
    pthread_mutex_unlock(&property_lock);
    object_release(previous);
}

id objc_getProperty(id self, IGNORED SEL cmd, ptrdiff_t offset, bool is_atomic) {
    id *field = (id *)((char *)self + offset);
    if (!is_atomic)
        return *field;
    pthread_mutex_lock(&property_lock);
    id value = object_retain(*field);
    pthread_mutex_unlock(&property_lock);
    return autorelease_return_to(__builtin_return_address(0), value);
}

void objc_setProperty(id self, IGNORED SEL cmd, ptrdiff_t offset, id value, IGNORED bool is_atomic,
                      bool copies) {
    property_store((char *)self + offset, copies
                                              ? message_send(value, SELECTOR("copyWithZone:"), NULL)
                                              : object_retain(value));
}

void objc_setProperty_atomic(id self, SEL cmd, id value, ptrdiff_t offset) {
    objc_setProperty(self, cmd, offset, value, true, false);
}

void objc_setProperty_nonatomic(id self, SEL cmd, id value, ptrdiff_t offset) {
    objc_setProperty(self, cmd, offset, value, false, false);
}

void objc_setProperty_atomic_copy(id self, SEL cmd, id value, ptrdiff_t offset) {
    objc_setProperty(self, cmd, offset, value, true, true);
}

void objc_setProperty_nonatomic_copy(id self, SEL cmd, id value, ptrdiff_t offset) {
    objc_setProperty(self, cmd, offset, value, false, true);
}

void objc_copyStruct(void *destination, const void *source, ptrdiff_t size, IGNORED bool is_atomic,
                     IGNORED bool has_objects) {
    pthread_mutex_lock(&property_lock);
    memmove(destination, source, (size_t)size);
    pthread_mutex_unlock(&property_lock);
}

void objc_copyCppObjectAtomic(void *destination, const void *source,
                              void (*copy)(void *, const void *)) {
    pthread_mutex_lock(&property_lock);
    copy(destination, source);
    pthread_mutex_unlock(&property_lock);
}
