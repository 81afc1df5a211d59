/* The slow path of map.h. A page is made when first touched, since most ids belong to values that
 * are long gone. */
#include "emulator/compiler/ir/map.h"

#include <string.h>

void ir_map_add_page(ir_map *map, size_t page, size_t entry_size) {
    if (page >= map->page_count) {
        const size_t count = 2 * page + 4;
        char **pages = ARENA_NEW(map->memory, char *, count);
        if (map->page_count)
            memcpy(pages, map->pages, map->page_count * sizeof *pages);
        map->pages = pages;
        map->page_count = count;
    }
    map->pages[page] = arena_array(map->memory, IR_MAP_PAGE, entry_size);
}
