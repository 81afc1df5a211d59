/* The part of Foundation that compute programs use. Its classes are in the .def files here. */
#ifndef FOIL_FOUNDATION_H
#define FOIL_FOUNDATION_H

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
#define NSCAssert NSAssert
#define NSParameterAssert(condition)                                                               \
    NSAssert(condition, @"Invalid parameter not satisfying: %s", #condition)
#define NSCParameterAssert NSParameterAssert
#define NSLocalizedString(key, comment) (key)

#ifndef ABS
#define ABS(value) ((value) < 0 ? -(value) : (value))
#endif
#endif

#endif
