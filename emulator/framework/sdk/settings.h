/* What `foil sdk` tells the tools that its command starts. Builds run those tools with no options
 * of Foil's, so the settings travel in the environment. */
#ifndef FOIL_SDK_SETTINGS_H
#define FOIL_SDK_SETTINGS_H

/* The SDK's folder, from the one that holds libfoil. A build tree has it at the same place. */
#define SDK_FOLDER "foil/sdk"

/* The names that --pretend was given, separated by commas. */
#define SDK_PRETEND_VARIABLE "FOIL_SDK_PRETEND"

#define SDK_MACOS_VARIABLE "FOIL_SDK_MACOS"
/* Builds leave out their Metal 4 tensor kernels below version 26. */
#define SDK_DEFAULT_MACOS "15.5"

#endif
