#include "tests/host/heap.h"

#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIVE = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_watching;
static int64_t failing_number;
static heap_counts counts;
static void *live[MAX_LIVE];

void heap_watch(int64_t failing) {
    pthread_mutex_lock(&lock);
    is_watching = true;
    failing_number = failing;
    counts = (heap_counts){0};
    pthread_mutex_unlock(&lock);
}

void heap_stop_failing(void) {
    pthread_mutex_lock(&lock);
    failing_number = 0;
    pthread_mutex_unlock(&lock);
}

heap_counts heap_stop(void) {
    pthread_mutex_lock(&lock);
    is_watching = false;
    const heap_counts result = counts;
    pthread_mutex_unlock(&lock);
    return result;
}

static bool is_granted(void) {
    pthread_mutex_lock(&lock);
    const bool fails = is_watching && ++counts.asked == failing_number;
    pthread_mutex_unlock(&lock);
    if (fails)
        errno = ENOMEM;
    return !fails;
}

static void *remember(void *memory) {
    pthread_mutex_lock(&lock);
    if (is_watching && memory && counts.live < MAX_LIVE)
        live[counts.live++] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

/* Gives whether the memory was being counted. */
static bool forget(const void *memory) {
    pthread_mutex_lock(&lock);
    int64_t at = is_watching ? counts.live - 1 : -1;
    while (at >= 0 && live[at] != memory)
        at--;
    if (at >= 0)
        live[at] = live[--counts.live];
    pthread_mutex_unlock(&lock);
    return at >= 0;
}

#define WRAP(result, name, ...)                                                                    \
    result __real_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size) {
    return is_granted() ? remember(__real_malloc(size)) : NULL;
}

WRAP(void *, calloc, size_t count, size_t size) {
    return is_granted() ? remember(__real_calloc(count, size)) : NULL;
}

WRAP(void *, realloc, void *memory, size_t size) {
    if (!is_granted())
        return NULL;
    const bool is_counted = !memory || forget(memory);
    void *moved = __real_realloc(memory, size);
    return is_counted ? remember(moved) : moved;
}

WRAP(void, free, void *memory) {
    if (memory)
        forget(memory);
    __real_free(memory);
}

WRAP(char *, strdup, const char *text) {
    return is_granted() ? remember(__real_strdup(text)) : NULL;
}

WRAP(char *, strndup, const char *text, size_t length) {
    return is_granted() ? remember(__real_strndup(text, length)) : NULL;
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t size) {
    const int error = is_granted() ? __real_posix_memalign(memory, alignment, size) : ENOMEM;
    if (error == 0)
        remember(*memory);
    return error;
}

__attribute__((constructor)) static void wrap_jansson(void) {
    json_set_alloc_funcs(__wrap_malloc, __wrap_free);
}
