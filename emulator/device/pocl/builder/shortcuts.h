/* Generated programs call no function of OpenCL C's library, yet PoCL loads all of it, which takes
 * seconds, and reads its 19,000 lines of headers twice for each program. The shortcuts let PoCL
 * find the library and the headers empty.
 *
 * They rest on PoCL's file names, which are the same from 3.1 to 7.1. Under other names they do
 * nothing, and if a build fails with them the emulator tries again without. */
#ifndef FOIL_DEVICE_BUILDER_SHORTCUTS_H
#define FOIL_DEVICE_BUILDER_SHORTCUTS_H

#include <stdbool.h>

void shortcuts_enable(void);

/* Whether PoCL has asked for both the library and its header under the names that are known. */
bool shortcuts_were_taken(void);

#endif
