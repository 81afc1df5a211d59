/* The emulator's disk cache of compiled libraries and kernels. */
#ifndef FOIL_CACHE_H
#define FOIL_CACHE_H

#include <foil/base.h>

FOIL_BEGIN_DECLS

typedef struct foil_cache_info {
    char *directory; /* for foil_free */
    int64_t entries;
    int64_t bytes;
    int64_t limit; /* in bytes */
    int64_t reserved[8];
} foil_cache_info;

/* Both give FOIL_ERROR_UNAVAILABLE in a build without the emulator. */
foil_status foil_cache_get_info(foil_cache_info *info);
foil_status foil_cache_clear(void);

FOIL_END_DECLS

#endif
