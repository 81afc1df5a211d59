#ifndef FOIL_SUPPORT_CLOCK_H
#define FOIL_SUPPORT_CLOCK_H

#include <time.h>

/* Seconds since some fixed moment. It never goes back. */
static inline double clock_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The CPU time that the calling thread has used. It does not grow with the machine's load. */
static inline double clock_thread_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#endif
