/* What metal-cpp takes from Core Foundation, and the C headers that programs get through it. */
#ifndef FOIL_METAL_CORE_FOUNDATION_H
#define FOIL_METAL_CORE_FOUNDATION_H

#include "../dispatch/dispatch.h"

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef double CFTimeInterval;
typedef const struct __CFString *CFStringRef;

/* Named by a deprecated template of metal-cpp. Foil does not define it: use MTLSTR. */
CFStringRef __CFStringMakeConstantString(const char *text);

#endif
