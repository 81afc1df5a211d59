/* The clock that compute programs take from QuartzCore. */
#ifndef FOIL_METAL_CA_BASE_H
#define FOIL_METAL_CA_BASE_H

#include <CoreFoundation/CoreFoundation.h>

OBJC_EXPORT CFTimeInterval CACurrentMediaTime(void);

#endif
