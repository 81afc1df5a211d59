/* A list of strings in a job's memory. */
#ifndef FOIL_FRONT_STRING_LIST_H
#define FOIL_FRONT_STRING_LIST_H

#include "emulator/compiler/front/job.h"

typedef struct {
    const char **items;
    size_t count;
} string_list;

/* Adds each string up to a NULL. */
void string_list_add(job *work, string_list *list, ...) __attribute__((sentinel));
bool string_list_has(const string_list *list, const char *string);

#endif
