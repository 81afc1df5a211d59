/* The text of <foil/kernel.h> and the headers beside it, which every back end gives to kernels. */
#ifndef FOIL_SUPPORT_KERNEL_HEADERS_H
#define FOIL_SUPPORT_KERNEL_HEADERS_H

#include <stddef.h>

typedef struct {
    const char *name, *text;
} embedded_header;

extern const embedded_header kernel_headers[];
extern const size_t kernel_header_count;

#endif
