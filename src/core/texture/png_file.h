/* PNG files, through libpng. Samples are taken as they are stored: gamma and colour profiles are
 * ignored. */
#ifndef FOIL_CORE_PNG_FILE_H
#define FOIL_CORE_PNG_FILE_H

#include "core/error.h"
#include "support/text.h"

#include <stdio.h>

typedef struct {
    int64_t width, height;
    int channels; /* grey, or red, green and blue with or without alpha */
    int bits;     /* of a sample: 8, or 16 in the host's byte order */
    void *pixels; /* dense, from the top */
} core_image;

/* Gives four channels, for free(), whatever the file has. The image's sizes on entry are the most
 * to accept. `path` is for messages. */
foil_status core_png_read(FILE *file, const char *path, core_image *image);

/* Appends a whole file. */
foil_status core_png_write(const core_image *image, text_buffer *out);

#endif
