/* Buffers: device memory, and transfers to, from and within it.
 *
 * Wherever a function takes a queue, NULL means the calling thread's default queue. */
#ifndef FOIL_BUFFER_H
#define FOIL_BUFFER_H

#include <foil/base.h>

FOIL_BEGIN_DECLS

typedef enum foil_storage {
    FOIL_STORAGE_DEFAULT = 0, /* the `storage` option, which is private unless set */
    FOIL_STORAGE_PRIVATE = 1, /* no host pointer; transfers go through a staging copy */
    FOIL_STORAGE_SHARED = 2   /* visible to the host with no copy */
} foil_storage;

typedef struct foil_buffer_desc {
    int64_t length; /* at least 1, as in Metal */
    foil_storage storage;
    const void *data;  /* `length` bytes to start with, or NULL */
    bool zeroed;       /* start with zeros; with neither, the bytes are uninitialised */
    const char *label; /* for messages and traces */
    uint64_t reserved[8];
} foil_buffer_desc;

typedef struct foil_wrap_desc {
    void *data; /* at any address that is aligned for the type which kernels will use */
    int64_t length;
    /* Called once, on any thread, when the last reference and the last queued use have gone.
     * Not called if wrapping fails. May be NULL. */
    void (*finished)(void *data, void *context);
    void *context;
    const char *label;
    uint64_t reserved[8];
} foil_wrap_desc;

foil_status foil_buffer_create(foil_device *device, const foil_buffer_desc *desc,
                               foil_buffer **buffer);

/* Makes host memory a shared buffer, with no copy and in constant time. */
foil_status foil_buffer_wrap(foil_device *device, const foil_wrap_desc *desc, foil_buffer **buffer);

/* Queued work holds references of its own, so a buffer may be released at any time. */
foil_buffer *foil_buffer_retain(foil_buffer *buffer);
void foil_buffer_release(foil_buffer *buffer);

foil_device *foil_buffer_device(const foil_buffer *buffer);
int64_t foil_buffer_length(const foil_buffer *buffer);
foil_storage foil_buffer_storage(const foil_buffer *buffer);

/* Metal's gpuAddress: add an offset and store it where a kernel expects a pointer. A launch that
 * reaches a buffer this way must declare it. */
uint64_t foil_buffer_address(const foil_buffer *buffer);

/* Waits for the work that uses the buffer, and returns any error from that work's queue. */
foil_status foil_buffer_wait(foil_buffer *buffer);

/* Waits likewise, then gives a shared buffer's memory. The pointer is valid for the buffer's life,
 * but work queued later needs another wait. */
foil_status foil_buffer_map(foil_buffer *buffer, void **data);

/* Metal's `contents`: the same pointer with no wait, or NULL for a private buffer. */
void *foil_buffer_contents(foil_buffer *buffer);

/* Copies from the host, after the work already queued on the buffer. `data` may be reused at once.
 * A private buffer's copy is queued; a shared buffer is waited for and written directly. */
foil_status foil_buffer_write(foil_buffer *buffer, int64_t offset, const void *data, int64_t length,
                              foil_queue *queue);

/* Copies to the host, waiting as foil_buffer_wait does. After FOIL_ERROR_FAULT the bytes have
 * still been copied. */
foil_status foil_buffer_read(foil_buffer *buffer, int64_t offset, void *data, int64_t length,
                             foil_queue *queue);

/* Queues a copy between two ranges that do not overlap. */
foil_status foil_buffer_copy(foil_buffer *to, int64_t to_offset, foil_buffer *from,
                             int64_t from_offset, int64_t length, foil_queue *queue);

/* Queues setting each byte of a range. */
foil_status foil_buffer_fill(foil_buffer *buffer, int64_t offset, int64_t length, uint8_t value,
                             foil_queue *queue);

/* Queues filling a range with 0xff bytes (NaN in every float type) that count as uninitialised. */
foil_status foil_buffer_poison(foil_buffer *buffer, int64_t offset, int64_t length,
                               foil_queue *queue);

/* A new, uninitialised buffer with the same storage mode and label. */
foil_status foil_buffer_similar(foil_buffer *buffer, int64_t length, foil_buffer **similar);

/* A similar buffer that starts with as many of this one's bytes as fit. The original is kept. */
foil_status foil_buffer_resized(foil_buffer *buffer, int64_t length, foil_queue *queue,
                                foil_buffer **resized);

FOIL_END_DECLS

#endif
