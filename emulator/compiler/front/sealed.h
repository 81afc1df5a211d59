/* Two runs of bytes behind a checksum: the form of the files that the compiler reads back. */
#ifndef FOIL_FRONT_SEALED_H
#define FOIL_FRONT_SEALED_H

#include "emulator/compiler/front/job.h"

typedef struct {
    uint64_t checksum;
    bytes first, second;
} sealed_parts;

bytes sealed_make(job *work, bytes first, bytes second);

/* False if the file is damaged. The parts point into it. */
bool sealed_open(bytes file, sealed_parts *parts);

/* The checksum that the file at `path` claims, without reading the rest; 0 if it is too short. */
uint64_t sealed_peek(job *work, const char *path);

#endif
