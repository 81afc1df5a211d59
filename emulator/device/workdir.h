/* A directory for this process's temporary files, removed when it exits. PoCL needs one for the
 * shared objects that it loads. Its own persistent cache would do, but that has no size limit and
 * aborts the process on a damaged file. */
#ifndef FOIL_DEVICE_WORKDIR_H
#define FOIL_DEVICE_WORKDIR_H

#include <foil/base.h>

/* Makes the directory on first use. */
foil_status workdir_get(const char **path);

/* A path in it that nothing else uses, for free(). */
foil_status workdir_new_path(char **path);

/* Removes the directories that killed processes left behind. */
void workdir_sweep(void);

#endif
