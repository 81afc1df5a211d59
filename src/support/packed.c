#include "support/packed.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <zstd.h>

enum { FASTEST_USUAL_LEVEL = 1 };

void *packed_make(const void *bytes, size_t size, size_t *frame_size) {
    const size_t room = ZSTD_compressBound(size);
    void *frame = malloc(room);
    ZSTD_CCtx *context = frame ? ZSTD_createCCtx() : NULL;
    if (context) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, FASTEST_USUAL_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        *frame_size = ZSTD_compress2(context, frame, room, bytes, size);
        ZSTD_freeCCtx(context);
        if (!ZSTD_isError(*frame_size))
            return frame;
    }
    free(frame);
    return NULL;
}

char *packed_open(const void *frame, size_t frame_size, size_t *size) {
    /* zstd's codes for a bad header are also above this limit. */
    const unsigned long long claimed = ZSTD_getFrameContentSize(frame, frame_size);
    if (claimed <= UINT32_MAX) {
        char *contents = malloc(claimed + 1);
        if (!contents)
            return NULL;
        if (ZSTD_decompress(contents, claimed, frame, frame_size) == claimed) {
            contents[claimed] = '\0';
            *size = claimed;
            return contents;
        }
        free(contents);
    }
    errno = EBADMSG;
    return NULL;
}
