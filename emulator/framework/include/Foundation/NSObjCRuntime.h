/* Foundation's basic types. */
#ifndef FOIL_NS_OBJC_RUNTIME_H
#define FOIL_NS_OBJC_RUNTIME_H

#include <objc/annotations.h>

typedef long NSInteger;
typedef unsigned long NSUInteger;
typedef double NSTimeInterval;
typedef struct _NSZone NSZone;

#define NSIntegerMax LONG_MAX
#define NSIntegerMin LONG_MIN
#define NSUIntegerMax ULONG_MAX

typedef struct _NSRange {
    NSUInteger location, length;
} NSRange;

#endif
