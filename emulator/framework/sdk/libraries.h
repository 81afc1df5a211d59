/* Finds libraries as Apple's linker and loader do. */
#ifndef FOIL_SDK_LIBRARIES_H
#define FOIL_SDK_LIBRARIES_H

#include "emulator/framework/sdk/apple_flags.h"

/* Rewrites the libraries among the words, so that GNU's linker takes the same ones. */
void libraries_resolve(linux_flags *flags);

#endif
