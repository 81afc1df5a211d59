/* The part of Foundation that compute programs use. Its classes are in the .def files here. */
#ifndef FOIL_FOUNDATION_H
#define FOIL_FOUNDATION_H

/* A program's own MIN and MAX stand. */
#ifndef MIN
#define FOIL_OWNS_MIN
#endif
#ifndef MAX
#define FOIL_OWNS_MAX
#endif

#include <CoreFoundation/CoreFoundation.h>
#include <CoreGraphics/CGGeometry.h>
#include <Foundation/NSTypes.h>
#include <fcntl.h>
#include <mach/mach_time.h>
#include <objc/NSObject.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/time.h>

#ifdef __OBJC__
#pragma clang system_header

#include <IOKit/IOKitLib.h>
#include <MacTypes.h>
#include <pthread.h>

@class NSArray<__covariant ObjectType>, NSDictionary<__covariant KeyType, __covariant ObjectType>,
    NSSet<__covariant ObjectType>, NSBundle, NSCharacterSet, NSData, NSDate, NSError, NSException,
    NSNumber, NSString, NSURL;

typedef NSString *NSErrorDomain;
typedef NSString *NSErrorUserInfoKey;
typedef NSString *NSExceptionName;
typedef NSString *NSFileAttributeKey;
typedef NSString *NSRunLoopMode;
typedef NSComparisonResult (^NSComparator)(id first, id second);

/* clang-format off */
#include "NSArray.def"
#include "NSDictionary.def"
#include "NSString.def"
#include "NSScanner.def"
#include "NSValue.def"
#include "NSData.def"
#include "NSError.def"
#include "NSFileManager.def"
#include "NSThread.def"
#include "NSProcessInfo.def"
/* clang-format on */

#define FOIL_STRING(name, text) FOUNDATION_EXPORT NSString *const name
#include "NSConstants.def"
#undef FOIL_STRING
#include "NSFunctions.def"

#if __has_feature(objc_arc)
NS_INLINE CF_RETURNS_RETAINED CFTypeRef CFBridgingRetain(id object) {
    return (__bridge_retained CFTypeRef)object;
}

NS_INLINE id CFBridgingRelease(CFTypeRef __attribute__((cf_consumed)) object) {
    return (__bridge_transfer id)object;
}
#else
#define CFBridgingRetain(object) ((CFTypeRef)[(id)(object)retain])
#define CFBridgingRelease(object) [(id)(object) autorelease]
#endif

#ifdef NS_BLOCK_ASSERTIONS
#define NSAssert(condition, ...) ((void)0)
#else
#define NSAssert(condition, ...)                                                                   \
    ((condition) ? (void)0 : foil_fail_assertion(__FILE__, __LINE__, __VA_ARGS__))
#endif
#define NSAssert1 NSAssert
#define NSAssert2 NSAssert
#define NSAssert3 NSAssert
#define NSAssert4 NSAssert
#define NSAssert5 NSAssert
#define NSCAssert NSAssert
#define NSParameterAssert(condition)                                                               \
    NSAssert(condition, @"Invalid parameter not satisfying: %s", #condition)
#define NSCParameterAssert NSParameterAssert
#define NSLocalizedString(key, comment) (key)

/* Unlike those of <sys/param.h>, these evaluate each argument once. The counter keeps the variables
 * of nested uses apart. */
#define FOIL_JOIN(name, number) name##number
#define FOIL_CHOOSE(left, order, right, number)                                                    \
    __extension__({                                                                                \
        const __typeof__(left) FOIL_JOIN(foil_a, number) = (left);                                 \
        const __typeof__(right) FOIL_JOIN(foil_b, number) = (right);                               \
        FOIL_JOIN(foil_a, number)                                                                  \
        order FOIL_JOIN(foil_b, number) ? FOIL_JOIN(foil_a, number) : FOIL_JOIN(foil_b, number);   \
    })
#define FOIL_MAGNITUDE(value, number)                                                              \
    __extension__({                                                                                \
        const __typeof__(value) FOIL_JOIN(foil_a, number) = (value);                               \
        FOIL_JOIN(foil_a, number) < 0 ? -FOIL_JOIN(foil_a, number) : FOIL_JOIN(foil_a, number);    \
    })
#ifdef FOIL_OWNS_MIN
#undef MIN
#define MIN(left, right) FOIL_CHOOSE(left, <, right, __COUNTER__)
#endif
#ifdef FOIL_OWNS_MAX
#undef MAX
#define MAX(left, right) FOIL_CHOOSE(left, >, right, __COUNTER__)
#endif
#ifndef ABS
#define ABS(value) FOIL_MAGNITUDE(value, __COUNTER__)
#endif
#endif

#endif
