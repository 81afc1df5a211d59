/* On a Mac, a part of <mach/mach.h>. */
#include <mach/mach.h>
