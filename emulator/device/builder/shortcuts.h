/* Generated programs call no function of OpenCL C's library, and always run with a local size of 1.
 * These spare PoCL the work that this makes needless, which is most of its time for a small kernel.
 *
 * They rest on PoCL's file names, which are the same from 3.1 to 7.1. Under other names they do
 * nothing, and if a build fails with them the emulator tries again without. */
#ifndef FOIL_DEVICE_BUILDER_SHORTCUTS_H
#define FOIL_DEVICE_BUILDER_SHORTCUTS_H

/* The include guard of opencl-c.h, whose 18,000 lines PoCL otherwise reads twice for a program. */
#define SHORTCUT_OPTIONS "-D_OPENCL_H_"

/* From now on, PoCL finds its built-in library empty. Loading the real one takes seconds. */
void shortcut_skip_library(void);

/* PoCL generates code for any local size when asked for a binary, and again for the actual size at
 * the first launch. Call this after building, to make the first serve as the second too. */
void shortcut_share_machine_code(const char *cache_directory);

#endif
