/* The form of the files that Foil writes and reads back: one zstd frame, whose checksum shows any
 * damage. `zstd -dc FILE` prints one. */
#ifndef FOIL_SUPPORT_PACKED_H
#define FOIL_SUPPORT_PACKED_H

#include <stddef.h>

/* The frame, for free(), or NULL when memory runs out. */
void *packed_make(const void *bytes, size_t size, size_t *frame_size);

/* The contents and a NUL, for free(). NULL with errno EBADMSG if the frame is damaged, or ENOMEM.
 */
char *packed_open(const void *frame, size_t frame_size, size_t *size);

#endif
