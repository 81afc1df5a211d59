/* How a program finds its own file. */
#ifndef FOIL_METAL_MACH_O_DYLD_H
#define FOIL_METAL_MACH_O_DYLD_H

#include <objc/objc.h>

/* Gives -1, and the size that is needed, if the buffer is too small. */
OBJC_EXPORT int _NSGetExecutablePath(char *buffer, uint32_t *size);

#endif
