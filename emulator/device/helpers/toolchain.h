/* Where the helper programs and their data are: installed, moved as a whole, or in a build tree. */
#ifndef FOIL_DEVICE_TOOLCHAIN_H
#define FOIL_DEVICE_TOOLCHAIN_H

#include "support/hash.h"

#include <foil/base.h>
#include <limits.h>

typedef struct {
    char compiler[PATH_MAX]; /* foil-mslc */
    char builder[PATH_MAX];  /* foil-builder */
    char data[PATH_MAX];     /* holds stdlib and runtime */
    hash128 identity;        /* of the compiler, its data and the libraries that it loads */
} toolchain;

/* Looks on first use. */
foil_status toolchain_get(const toolchain **tools);

#endif
