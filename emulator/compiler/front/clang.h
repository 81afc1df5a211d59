/* Runs clang's front end as a child process. */
#ifndef FOIL_FRONT_CLANG_H
#define FOIL_FRONT_CLANG_H

#include "emulator/compiler/front/job.h"

typedef struct {
    const char **items;
    size_t count;
} string_list;

/* Adds each string up to a NULL. */
void string_list_add(job *work, string_list *list, ...) __attribute__((sentinel));
bool string_list_has(const string_list *list, const char *string);

typedef struct {
    bool succeeded;
    bytes output;         /* standard output */
    const char *messages; /* standard error */
} clang_result;

const char *clang_program(void);

/* A crash, a limit or a missing clang fails the job. `directory` may be NULL. */
clang_result clang_run(job *work, const char *directory, const string_list *arguments);

#endif
