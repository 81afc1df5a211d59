/* An image's header. Here it is ELF's, so a program may hold its address but not look inside. */
#ifndef FOIL_MACH_O_LOADER_H
#define FOIL_MACH_O_LOADER_H

struct mach_header;
struct mach_header_64;

#define SEG_TEXT "__TEXT"
#define SEG_DATA "__DATA"

#endif
