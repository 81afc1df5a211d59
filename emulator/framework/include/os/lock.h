/* A lock that is one word, and needs no set-up. */
#ifndef FOIL_METAL_OS_LOCK_H
#define FOIL_METAL_OS_LOCK_H

#include <objc/objc.h>

typedef struct os_unfair_lock_s {
    uint32_t state;
} os_unfair_lock, *os_unfair_lock_t;

#ifdef __cplusplus
#define OS_UNFAIR_LOCK_INIT (os_unfair_lock())
#else
#define OS_UNFAIR_LOCK_INIT ((os_unfair_lock){0})
#endif

OBJC_EXPORT void os_unfair_lock_lock(os_unfair_lock_t lock);
OBJC_EXPORT bool os_unfair_lock_trylock(os_unfair_lock_t lock);
OBJC_EXPORT void os_unfair_lock_unlock(os_unfair_lock_t lock);

#endif
