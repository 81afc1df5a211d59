/* Foundation's enumerations and structs, which Foil's implementation shares. */
#ifndef FOIL_NS_TYPES_H
#define FOIL_NS_TYPES_H

#include <Foundation/NSObjCRuntime.h>

typedef unsigned short unichar;

#define NSNotFound NSIntegerMax
#define NSTimeIntervalSince1970 978307200.0

NS_INLINE NSRange NSMakeRange(NSUInteger location, NSUInteger length) {
    const NSRange range = {location, length};
    return range;
}

NS_INLINE NSUInteger NSMaxRange(NSRange range) {
    return range.location + range.length;
}

NS_INLINE BOOL NSLocationInRange(NSUInteger location, NSRange range) {
    return location >= range.location && location - range.location < range.length;
}

NS_INLINE BOOL NSEqualRanges(NSRange range, NSRange other) {
    return range.location == other.location && range.length == other.length;
}

NS_INLINE NSRange NSUnionRange(NSRange range, NSRange other) {
    const NSUInteger start = range.location < other.location ? range.location : other.location;
    const NSUInteger end = NSMaxRange(NSMaxRange(range) > NSMaxRange(other) ? range : other);
    return NSMakeRange(start, end - start);
}

NS_INLINE NSRange NSIntersectionRange(NSRange range, NSRange other) {
    const NSUInteger start = range.location > other.location ? range.location : other.location;
    const NSUInteger end = NSMaxRange(NSMaxRange(range) < NSMaxRange(other) ? range : other);
    return start < end ? NSMakeRange(start, end - start) : NSMakeRange(0, 0);
}

typedef NS_OPTIONS(NSUInteger, NSEnumerationOptions) {
    NSEnumerationConcurrent = 1,
    NSEnumerationReverse = 2,
};

/* Foil has none of the options for breaking lines, or for skipping what is not Base64. */
typedef NSUInteger NSDataBase64EncodingOptions;
typedef NSUInteger NSDataBase64DecodingOptions;

typedef NS_ENUM(NSInteger, NSComparisonResult) {
    NSOrderedAscending = -1,
    NSOrderedSame,
    NSOrderedDescending,
};

typedef NSUInteger NSStringEncoding;
enum {
    NSASCIIStringEncoding = 1,
    NSUTF8StringEncoding = 4,
    NSISOLatin1StringEncoding = 5,
    NSUTF16StringEncoding = 10,
    NSUnicodeStringEncoding = NSUTF16StringEncoding,
    NSWindowsCP1252StringEncoding = 12,
    NSMacOSRomanStringEncoding = 30,
};
#define NSUTF32StringEncoding 0x8c000100UL
#define NSUTF16BigEndianStringEncoding 0x90000100UL
#define NSUTF16LittleEndianStringEncoding 0x94000100UL
#define NSUTF32BigEndianStringEncoding 0x98000100UL
#define NSUTF32LittleEndianStringEncoding 0x9c000100UL

typedef NS_OPTIONS(NSUInteger, NSStringCompareOptions) {
    NSCaseInsensitiveSearch = 1,
    NSLiteralSearch = 2,
    NSBackwardsSearch = 4,
    NSAnchoredSearch = 8,
    NSNumericSearch = 64,
};

typedef NS_OPTIONS(NSUInteger, NSDataReadingOptions) {
    NSDataReadingMappedIfSafe = 1,
    NSDataReadingUncached = 2,
    NSDataReadingMappedAlways = 8,
};

typedef NS_OPTIONS(NSUInteger, NSDataWritingOptions) {
    NSDataWritingAtomic = 1,
    NSDataWritingWithoutOverwriting = 2,
};

typedef NS_OPTIONS(NSUInteger, NSJSONReadingOptions) {
    NSJSONReadingMutableContainers = 1,
    NSJSONReadingMutableLeaves = 2,
    NSJSONReadingFragmentsAllowed = 4,
    NSJSONReadingAllowFragments = NSJSONReadingFragmentsAllowed,
};

typedef NS_OPTIONS(NSUInteger, NSJSONWritingOptions) {
    NSJSONWritingPrettyPrinted = 1,
    NSJSONWritingSortedKeys = 2,
    NSJSONWritingFragmentsAllowed = 4,
    NSJSONWritingWithoutEscapingSlashes = 8,
};

typedef NS_OPTIONS(NSUInteger, NSDirectoryEnumerationOptions) {
    NSDirectoryEnumerationSkipsHiddenFiles = 4,
};

typedef NS_ENUM(NSUInteger, NSSearchPathDirectory) {
    NSLibraryDirectory = 5,
    NSDocumentDirectory = 9,
    NSDesktopDirectory = 12,
    NSCachesDirectory = 13,
    NSApplicationSupportDirectory = 14,
};

typedef NS_OPTIONS(NSUInteger, NSSearchPathDomainMask) {
    NSUserDomainMask = 1,
    NSAllDomainsMask = 0xffff,
};

/* Codes of NSCocoaErrorDomain. */
enum {
    NSFileNoSuchFileError = 4,
    NSFileReadUnknownError = 256,
    NSFileReadNoPermissionError = 257,
    NSFileReadNoSuchFileError = 260,
    NSFileReadInapplicableStringEncodingError = 261,
    NSFileReadUnknownStringEncodingError = 264,
    NSFileWriteUnknownError = 512,
    NSFileWriteNoPermissionError = 513,
    NSFileWriteFileExistsError = 516,
    NSFileWriteInapplicableStringEncodingError = 517,
    NSPropertyListReadCorruptError = 3840,
};

typedef NS_ENUM(NSInteger, NSProcessInfoThermalState) {
    NSProcessInfoThermalStateNominal,
    NSProcessInfoThermalStateFair,
    NSProcessInfoThermalStateSerious,
    NSProcessInfoThermalStateCritical,
};

/* An activity keeps a Mac awake. Here it has no effect, so these need no more than to differ. */
typedef NS_OPTIONS(uint64_t, NSActivityOptions) {
    NSActivityBackground = 0xff,
    NSActivityIdleSystemSleepDisabled = 1 << 20,
    NSActivityUserInitiated = 0xffffff,
};
#define NSActivityLatencyCritical ((NSActivityOptions)0xff00000000)

typedef struct {
    NSInteger majorVersion, minorVersion, patchVersion;
} NSOperatingSystemVersion;

typedef struct {
    unsigned long state;
    id OBJC_UNRETAINED *itemsPtr;
    unsigned long *mutationsPtr;
    unsigned long extra[5];
} NSFastEnumerationState;

#endif
