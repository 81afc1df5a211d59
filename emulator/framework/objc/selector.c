/* Selectors. Each is the address of the one copy of its name, so they compare as pointers. */
#include "emulator/framework/objc/validation.h"

#include "support/hash.h"
#include "support/table.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static table selectors;

SEL sel_registerName(const char *name) {
    if (name == NULL)
        return NULL;
    hash128 key = {0};
    hash_add_string(&key, name);
    pthread_mutex_lock(&lock);
    void **slot = must_have(table_slot(NULL, &selectors, key.low, key.high));
    if (*slot == NULL) {
        /* GNU libobjc, which older programs load, takes a selector for two words. */
        *slot = allocate(strlen(name) + (2 * sizeof(void *)), 1);
        memcpy(*slot, name, strlen(name) + 1);
    }
    SEL selector = *slot;
    pthread_mutex_unlock(&lock);
    return selector;
}

SEL sel_getUid(const char *name) {
    return sel_registerName(name);
}

SEL selector_once(_Atomic(SEL) *known, const char *name) {
    SEL selector = atomic_load(known);
    if (selector == NULL)
        atomic_store(known, selector = sel_registerName(name));
    return selector;
}

const char *sel_getName(SEL selector) {
    return selector != NULL ? (const char *)selector : "<null selector>";
}

BOOL sel_isEqual(SEL selector, SEL other) {
    return selector == other;
}
