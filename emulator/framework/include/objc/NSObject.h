/* The root class. */
#ifndef FOIL_METAL_OBJC_NS_OBJECT_H
#define FOIL_METAL_OBJC_NS_OBJECT_H

#include <objc/annotations.h>

#ifdef __OBJC__
#pragma clang system_header
#include <Foundation/NSObjCRuntime.h>

#include "NSObject.def"
#endif

#endif
