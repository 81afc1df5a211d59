/* What the runtime keeps beside an object: its weak references, its associated objects and its
 * @synchronized lock. An object has an entry, in one search tree, only while it has any of them. */
#include "emulator/framework/objc/class.h"
#include "emulator/framework/objc/entry_points.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    const void *key;
    id value;
    bool is_owned;
} association;

typedef struct {
    const void *object;
    id **weak_locations;
    association *associations;
    size_t weak_count, association_count;
    pthread_mutex_t monitor;
    size_t monitor_users;
} entry;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void *tree;
/* While there is none, deallocation takes no lock. */
static atomic_size_t entry_count;

static int compare(const void *a, const void *b) {
    const uintptr_t first = (uintptr_t)((const entry *)a)->object;
    const uintptr_t second = (uintptr_t)((const entry *)b)->object;
    return (first > second) - (first < second);
}

static entry *find(const void *object) {
    entry **node = tfind(&(entry){.object = object}, &tree, compare);
    return node != NULL ? *node : NULL;
}

static entry *find_or_add(const void *object) {
    entry *found = find(object);
    if (found == NULL) {
        const entry added = {.object = object, .monitor = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
        found = duplicate(&added, sizeof added);
        (void)must_have(tsearch(found, &tree, compare));
        entry_count++;
    }
    return found;
}

static void remove_if_empty(entry *side) {
    if (side->weak_count > 0 || side->association_count > 0 || side->monitor_users > 0)
        return;
    (void)tdelete(side, &tree, compare);
    entry_count--;
    pthread_mutex_destroy(&side->monitor);
    free(side->weak_locations);
    free(side->associations);
    free(side);
}

/* Weak references */

static void forget_location(id *location) {
    entry *side = *location != nil ? find(*location) : NULL;
    for (size_t i = side != NULL ? side->weak_count : 0; i-- > 0;) {
        if (side->weak_locations[i] == location) {
            side->weak_locations[i] = side->weak_locations[--side->weak_count];
            remove_if_empty(side);
            break;
        }
    }
}

/* A reference to an object that is being deallocated is nil. */
id objc_storeWeak(id *location, id object) {
    object = object != nil && object_try_retain(object) ? object : nil;
    pthread_mutex_lock(&lock);
    forget_location(location);
    *location = object;
    if (object != nil) {
        entry *side = find_or_add(object);
        side->weak_locations = grow_by_one(side->weak_locations, side->weak_count, sizeof location);
        side->weak_locations[side->weak_count++] = location;
    }
    pthread_mutex_unlock(&lock);
    object_undo_try_retain(object);
    return object;
}

id objc_initWeak(id *location, id object) {
    *location = nil;
    return objc_storeWeak(location, object);
}

void objc_destroyWeak(id *location) {
    (void)objc_storeWeak(location, nil);
}

id objc_loadWeakRetained(id *location) {
    pthread_mutex_lock(&lock);
    id object = *location != nil && object_try_retain(*location) ? *location : nil;
    pthread_mutex_unlock(&lock);
    return object;
}

id objc_loadWeak(id *location) {
    return object_autorelease(objc_loadWeakRetained(location));
}

void objc_copyWeak(id *destination, id *source) {
    id object = objc_loadWeakRetained(source);
    (void)objc_initWeak(destination, object);
    object_undo_try_retain(object);
}

void objc_moveWeak(id *destination, id *source) {
    objc_copyWeak(destination, source);
    objc_destroyWeak(source);
}

void weak_references_clear(const void *object) {
    if (entry_count == 0)
        return;
    pthread_mutex_lock(&lock);
    entry *side = find(object);
    if (side != NULL) {
        while (side->weak_count > 0)
            *side->weak_locations[--side->weak_count] = nil;
        remove_if_empty(side);
    }
    pthread_mutex_unlock(&lock);
}

/* Associated objects */

static association *find_association(const entry *side, const void *key) {
    for (size_t i = 0; side != NULL && i < side->association_count; i++)
        if (side->associations[i].key == key)
            return &side->associations[i];
    return NULL;
}

void objc_setAssociatedObject(id object, const void *key, id value, objc_AssociationPolicy policy) {
    if (object == nil)
        return;
    const bool is_owned = policy != OBJC_ASSOCIATION_ASSIGN;
    if ((policy & OBJC_ASSOCIATION_COPY_NONATOMIC) == OBJC_ASSOCIATION_COPY_NONATOMIC)
        value = message_send(value, SELECTOR("copy"), NULL);
    else if (is_owned)
        value = object_retain(value);
    pthread_mutex_lock(&lock);
    entry *side = find_or_add(object);
    association *slot = find_association(side, key);
    const association previous = slot != NULL ? *slot : (association){0};
    if (slot == NULL) {
        side->associations = grow_by_one(side->associations, side->association_count, sizeof *slot);
        slot = &side->associations[side->association_count++];
    }
    *slot = (association){key, value, is_owned};
    pthread_mutex_unlock(&lock);
    if (previous.is_owned)
        object_release(previous.value);
}

id objc_getAssociatedObject(id object, const void *key) {
    pthread_mutex_lock(&lock);
    const association *slot = find_association(find(object), key);
    id value = slot == NULL ? nil : slot->is_owned ? object_retain(slot->value) : slot->value;
    const bool is_owned = slot != NULL && slot->is_owned;
    pthread_mutex_unlock(&lock);
    return is_owned ? autorelease_return_to(__builtin_return_address(0), value) : value;
}

/* One at a time, because a value's dealloc may use the table. */
void objc_removeAssociatedObjects(id object) {
    while (entry_count > 0) {
        pthread_mutex_lock(&lock);
        entry *side = find(object);
        const bool has_more = side != NULL && side->association_count > 0;
        const association last =
            has_more ? side->associations[--side->association_count] : (association){0};
        if (has_more)
            remove_if_empty(side);
        pthread_mutex_unlock(&lock);
        if (!has_more)
            return;
        if (last.is_owned)
            object_release(last.value);
    }
}

/* @synchronized, which does nothing for nil. */

int objc_sync_enter(id object) {
    if (object == nil)
        return 0;
    pthread_mutex_lock(&lock);
    entry *side = find_or_add(object);
    side->monitor_users++;
    pthread_mutex_unlock(&lock);
    return pthread_mutex_lock(&side->monitor);
}

int objc_sync_exit(id object) {
    if (object == nil)
        return 0;
    pthread_mutex_lock(&lock);
    entry *side = find(object);
    const bool was_held = side != NULL && pthread_mutex_unlock(&side->monitor) == 0;
    if (was_held) {
        side->monitor_users--;
        remove_if_empty(side);
    }
    pthread_mutex_unlock(&lock);
    return was_held ? 0 : -1;
}
