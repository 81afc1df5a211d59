/* The part of Foundation that compute programs use. */
#ifndef FOIL_FOUNDATION_H
#define FOIL_FOUNDATION_H

#include <Foundation/NSObjCRuntime.h>
#include <dispatch/dispatch.h>

#ifdef __OBJC__
@class NSArray<ObjectType>, NSBundle, NSData, NSNumber, NSURL;
#include "NSError.def"
#endif

#endif
