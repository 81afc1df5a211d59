#include "support/grow.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool grow_array(void *items_address, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity)
        return true;
    if (needed > SIZE_MAX / 2 / item_size) {
        errno = ENOMEM;
        return false;
    }
    size_t larger = *capacity < 4 ? 8 : *capacity * 2;
    if (larger < needed)
        larger = needed;
    void *items;
    memcpy(&items, items_address, sizeof items);
    void *moved = realloc(items, larger * item_size);
    if (!moved)
        return false;
    memcpy(items_address, &moved, sizeof moved);
    *capacity = larger;
    return true;
}
