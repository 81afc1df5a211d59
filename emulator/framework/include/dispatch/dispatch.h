/* The part of libdispatch that goes with Metal's compute API. */
#ifndef FOIL_METAL_DISPATCH_H
#define FOIL_METAL_DISPATCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DISPATCH_DECL(name) typedef struct name##_s *name##_t
DISPATCH_DECL(dispatch_queue);
DISPATCH_DECL(dispatch_data);
DISPATCH_DECL(dispatch_semaphore);
typedef uint64_t dispatch_time_t;
#ifdef __BLOCKS__
typedef void (^dispatch_block_t)(void);
#else
typedef const void *dispatch_block_t;
#endif

#define DISPATCH_DATA_DESTRUCTOR_DEFAULT NULL
#define DISPATCH_QUEUE_SERIAL NULL
#define DISPATCH_TIME_NOW ((dispatch_time_t)0)
#define DISPATCH_TIME_FOREVER UINT64_MAX
#define NSEC_PER_MSEC UINT64_C(1000000)
#define NSEC_PER_SEC UINT64_C(1000000000)

void dispatch_retain(void *object);
void dispatch_release(void *object);

/* The bytes are copied, and the destructor runs before this returns. */
dispatch_data_t dispatch_data_create(const void *bytes, size_t size, dispatch_queue_t queue,
                                     dispatch_block_t destructor);
size_t dispatch_data_get_size(dispatch_data_t data);

/* Every queue is serial. */
dispatch_queue_t dispatch_queue_create(const char *label, const void *attributes);
void dispatch_async(dispatch_queue_t queue, dispatch_block_t work);

/* There is no main queue. This serves as the unused argument of dispatch_data_create. */
static inline dispatch_queue_t dispatch_get_main_queue(void) {
    return NULL;
}

dispatch_time_t dispatch_time(dispatch_time_t from, int64_t nanoseconds);
dispatch_semaphore_t dispatch_semaphore_create(intptr_t value);
intptr_t dispatch_semaphore_wait(dispatch_semaphore_t semaphore, dispatch_time_t deadline);
intptr_t dispatch_semaphore_signal(dispatch_semaphore_t semaphore);

#ifdef __cplusplus
}
#endif

#endif
