/* The root class. */
#ifndef FOIL_METAL_OBJC_NS_OBJECT_H
#define FOIL_METAL_OBJC_NS_OBJECT_H

#include <Foundation/NSObjCRuntime.h>

#ifdef __OBJC__
#pragma clang system_header
#include "NSObject.def"
#endif

#endif
