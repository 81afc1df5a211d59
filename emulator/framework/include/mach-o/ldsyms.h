/* The names by which a program on a Mac refers to its own image, to pass to getsectiondata. */
#ifndef FOIL_MACH_O_LDSYMS_H
#define FOIL_MACH_O_LDSYMS_H

#include <mach-o/loader.h>

/* The linker defines __ehdr_start in every ELF image. */
#define FOIL_IMAGE_HEADER __asm__("__ehdr_start") __attribute__((visibility("hidden")))

extern const struct mach_header_64 _mh_execute_header FOIL_IMAGE_HEADER;
extern const struct mach_header_64 _mh_dylib_header FOIL_IMAGE_HEADER;
extern const struct mach_header_64 _mh_bundle_header FOIL_IMAGE_HEADER;

#endif
