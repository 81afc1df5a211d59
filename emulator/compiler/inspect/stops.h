/* Where in a function a thread finishes a watched line. */
#ifndef FOIL_INSPECT_STOPS_H
#define FOIL_INSPECT_STOPS_H

#include "emulator/compiler/inspect/lines.h"

#include <jansson.h>

/* Just before some instruction. Before a branch, it may hold for one outcome only. */
typedef struct watch_stop {
    source_line place;
    LLVMValueRef scope; /* the line's last instruction, which says what variables there are */
    enum { STOP_ALWAYS, STOP_IF_TRUE, STOP_IF_FALSE } when;
    struct watch_stop *next; /* before the same instruction */
} watch_stop;

/* Adds the function's stops to `stops`, by instruction. Each of `watches` has a "file" and a
 * "line", and gains "has_code" if the function has some there. */
void stops_find(arena *memory, LLVMValueRef function, const char *stdlib_directory, json_t *watches,
                table *stops);

#endif
