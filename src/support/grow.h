/* Arrays that grow. */
#ifndef FOIL_SUPPORT_GROW_H
#define FOIL_SUPPORT_GROW_H

#include <stdbool.h>
#include <stddef.h>

/* Makes room for `needed` items in the malloc'd array `items`, updating it and the size_t
 * `capacity`. Gives false, with both unchanged, when memory runs out. New items are not zeroed. */
#define GROW(items, capacity, needed)                                                              \
    ((size_t)(needed) <= (capacity) || grow_array(&(items), &(capacity), (needed), sizeof *(items)))

bool grow_array(void *items_address, size_t *capacity, size_t needed, size_t item_size);

#endif
