/* The size of Metal's argument tables, which the compiler, the host and the runtime all share. */
#ifndef FOIL_SUPPORT_SLOTS_H
#define FOIL_SUPPORT_SLOTS_H

/* A kernel has this many buffer slots, and as many for threadgroup memory. */
enum { SLOT_COUNT = 31 };

enum { TEXTURE_SLOT_COUNT = 128, SAMPLER_SLOT_COUNT = 16 };

#endif
