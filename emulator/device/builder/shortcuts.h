/* Generated programs call no function of OpenCL C's library, and always run with a local size of 1.
 * These spare PoCL the work that this makes needless, which is most of its time for a small kernel.
 *
 * They rest on PoCL's file names, which are the same from 3.1 to 7.1. Under other names they do
 * nothing, and if a build fails with them the emulator tries again without. */
#ifndef FOIL_DEVICE_BUILDER_SHORTCUTS_H
#define FOIL_DEVICE_BUILDER_SHORTCUTS_H

/* From now on, PoCL finds its built-in library empty, and the headers that declare it. Loading the
 * real one takes seconds, and PoCL reads the 19,000 lines of headers twice for each program. */
void shortcut_skip_library(void);

/* PoCL generates code for any local size when asked for a binary, and again for the actual size at
 * the first launch. Call this after building, to make the first serve as the second too. */
void shortcut_share_machine_code(const char *cache_directory);

#endif
