/* Finds and reads the files that a library includes. */
#ifndef FOIL_METAL_HEADERS_H
#define FOIL_METAL_HEADERS_H

#include <foil/library.h>

typedef struct metal_header {
    struct metal_header *next;
    int number;
    char *path; /* as messages spell it */
    char *identity;
    char *text; /* UTF-8 */
    size_t length;
    bool is_built_in;
    char *guard;  /* its include guard, or NULL */
    bool is_once; /* it says #pragma once, or has been named by #import */

    /* The inliner's notes. */
    int times_open;
    long pasted_in; /* the conditional branch where it was last pasted, or 0 */
} metal_header;

typedef struct {
    const foil_library_desc *desc;
    metal_header *latest;
} metal_headers;

foil_status metal_headers_add_main(metal_headers *headers, metal_header **header);

/* Searches beside `includer` unless that is NULL, then the include directories, then Foil's own
 * headers. Finding nothing is no error: `header` is then NULL. */
foil_status metal_headers_find(metal_headers *headers, const metal_header *includer,
                               const char *name, metal_header **header);

void metal_headers_free(metal_headers *headers);

#endif
