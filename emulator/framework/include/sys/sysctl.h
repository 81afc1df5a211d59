/* What programs ask of a Mac's kernel about memory, processors and the system's version. */
#ifndef FOIL_METAL_SYS_SYSCTL_H
#define FOIL_METAL_SYS_SYSCTL_H

#include <objc/objc.h>
#include <sys/types.h>

#define CTL_KERN 1
#define KERN_OSTYPE 1
#define KERN_OSRELEASE 2
#define CTL_HW 6
#define HW_MACHINE 1
#define HW_MODEL 2
#define HW_NCPU 3
#define HW_PAGESIZE 7
#define HW_MEMSIZE 24
#define HW_AVAILCPU 25

/* An unknown name gives -1 and ENOENT. Nothing can be set. */
OBJC_EXPORT int sysctlbyname(const char *name, void *value, size_t *size, void *new_value,
                             size_t new_size);
/* glibc keeps a sysctl of its own for old programs, so Foil's has another symbol. */
OBJC_EXPORT int sysctl(int *path, unsigned length, void *value, size_t *size, void *new_value,
                       size_t new_size) __asm__("foil_sysctl");

#endif
