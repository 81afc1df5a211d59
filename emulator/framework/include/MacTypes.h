/* The short names, and the extras of a Mac's C library, that Objective-C programs get through
 * Foundation without asking. */
#ifndef FOIL_METAL_MAC_TYPES_H
#define FOIL_METAL_MAC_TYPES_H

#include <stdint.h>
#include <time.h>

typedef uint8_t UInt8, Byte, Boolean;
typedef uint16_t UInt16, UniChar;
typedef uint32_t UInt32;
typedef uint64_t UInt64;
typedef int8_t SInt8;
typedef int16_t SInt16;
typedef int32_t SInt32, OSStatus;
typedef int64_t SInt64;
typedef float Float32;
typedef double Float64;

typedef uint8_t uint8;
typedef uint16_t uint16;
typedef uint32_t uint32;
typedef uint64_t uint64;

enum { noErr = 0 };

#ifndef TRUE
#define TRUE 1
#define FALSE 0
#endif

#ifndef __unused
#define __unused __attribute__((unused))
#endif

#ifdef CLOCK_MONOTONIC
#define CLOCK_UPTIME_RAW CLOCK_MONOTONIC

static inline uint64_t clock_gettime_nsec_np(clockid_t clock) {
    struct timespec now;
    return clock_gettime(clock, &now) == 0 ? (now.tv_sec * UINT64_C(1000000000)) + now.tv_nsec : 0;
}
#endif

#endif
