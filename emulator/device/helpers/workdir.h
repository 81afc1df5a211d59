/* A directory for the temporary files of this process and its helpers. A forked child makes its
 * own.
 */
#ifndef FOIL_DEVICE_WORKDIR_H
#define FOIL_DEVICE_WORKDIR_H

#include <foil/base.h>

/* Makes the directory on first use. */
foil_status workdir_get(const char **path);

/* A path in it that nothing else uses, for free(). */
foil_status workdir_new_path(char **path);

/* For when the last device closes, or the process exits. */
void workdir_remove(void);

/* Removes the directories that killed processes left behind, once in a process. */
void workdir_sweep(void);

#endif
