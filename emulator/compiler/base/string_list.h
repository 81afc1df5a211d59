/* A list of strings in a job's memory. */
#ifndef FOIL_COMPILER_STRING_LIST_H
#define FOIL_COMPILER_STRING_LIST_H

#include "emulator/compiler/base/job.h"

typedef struct {
    const char **items;
    size_t count;
} string_list;

/* Adds each string up to a NULL. */
void string_list_add(job *work, string_list *list, ...) __attribute__((sentinel));

#endif
