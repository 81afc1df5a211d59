/* The part of Core Foundation that goes with Foundation and metal-cpp, and the C headers that
 * programs get through it. Its objects are Foundation's own. */
#ifndef FOIL_METAL_CORE_FOUNDATION_H
#define FOIL_METAL_CORE_FOUNDATION_H

#include <Block.h>
#include <TargetConditionals.h>
#include <assert.h>
#include <ctype.h>
#include <dispatch/dispatch.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

typedef long CFIndex;
typedef unsigned long CFTypeID;
typedef double CFTimeInterval;
typedef CFTimeInterval CFAbsoluteTime;
typedef uint32_t CFStringEncoding;

#ifdef __OBJC__
#define CF_BRIDGED_TYPE(type) __attribute__((objc_bridge(type)))
#define CF_RETURNS_RETAINED __attribute__((cf_returns_retained))
#else
#define CF_BRIDGED_TYPE(type)
#define CF_RETURNS_RETAINED
#endif

typedef const CF_BRIDGED_TYPE(id) void *CFTypeRef;
typedef const struct __CFAllocator *CFAllocatorRef;
typedef const struct CF_BRIDGED_TYPE(NSString) __CFString *CFStringRef;
typedef const struct CF_BRIDGED_TYPE(NSNumber) __CFNumber *CFNumberRef;
typedef const struct CF_BRIDGED_TYPE(NSDictionary) __CFDictionary *CFDictionaryRef;
typedef struct __CFDictionary *CFMutableDictionaryRef;

#define kCFAllocatorDefault ((CFAllocatorRef)0)
#define kCFAbsoluteTimeIntervalSince1970 978307200.0
#define CFSTR(text) ((CFStringRef)__builtin___CFStringMakeConstantString("" text ""))

enum { kCFStringEncodingASCII = 0x600, kCFStringEncodingUTF8 = 0x08000100 };

typedef NS_ENUM(CFIndex, CFNumberType) {
    kCFNumberSInt32Type = 3,
    kCFNumberSInt64Type = 4,
    kCFNumberIntType = 9,
    kCFNumberLongType = 10,
    kCFNumberLongLongType = 11,
    kCFNumberFloatType = 12,
    kCFNumberDoubleType = 13,
};

OBJC_EXPORT CFTypeRef CFRetain(CFTypeRef object);
OBJC_EXPORT void CFRelease(CFTypeRef object);
OBJC_EXPORT CFTypeRef CFAutorelease(CFTypeRef object);
OBJC_EXPORT CFIndex CFGetRetainCount(CFTypeRef object);
OBJC_EXPORT bool CFEqual(CFTypeRef object, CFTypeRef other);
OBJC_EXPORT CFTypeID CFGetTypeID(CFTypeRef object);
OBJC_EXPORT CFTypeID CFStringGetTypeID(void);
OBJC_EXPORT CFTypeID CFNumberGetTypeID(void);
OBJC_EXPORT CFAbsoluteTime CFAbsoluteTimeGetCurrent(void);

OBJC_EXPORT CFStringRef CFStringCreateWithCString(CFAllocatorRef allocator, const char *text,
                                                  CFStringEncoding encoding);
OBJC_EXPORT bool CFStringGetCString(CFStringRef string, char *buffer, CFIndex size,
                                    CFStringEncoding encoding);
OBJC_EXPORT CFIndex CFStringGetLength(CFStringRef string);
OBJC_EXPORT bool CFNumberGetValue(CFNumberRef number, CFNumberType type, void *value);
OBJC_EXPORT const void *CFDictionaryGetValue(CFDictionaryRef dictionary, const void *key);

/* Named by a deprecated template of metal-cpp. */
OBJC_EXPORT CFStringRef __CFStringMakeConstantString(const char *text);

#endif
