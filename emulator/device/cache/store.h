/* The directory that holds the cache's files: where it is, and keeping it within its limit. */
#ifndef FOIL_DEVICE_CACHE_STORE_H
#define FOIL_DEVICE_CACHE_STORE_H

#include <foil/cache.h>

/* The directory, for free(), or NULL. The second makes it, and gives NULL unless it is writable. */
char *cache_store_find(void);
char *cache_store_make(void);

/* Counts a new file, and removes the least recently used ones if the limit has been passed. */
void cache_store_grew(const char *store, int64_t bytes);

/* Fails when FOIL_CACHE_LIMIT is no size. */
foil_status cache_store_check_settings(void);

foil_status cache_store_get_info(foil_cache_info *info);
foil_status cache_store_clear(void);

#endif
