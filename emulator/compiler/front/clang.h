/* Runs clang's front end as a child process. */
#ifndef FOIL_FRONT_CLANG_H
#define FOIL_FRONT_CLANG_H

#include "emulator/compiler/front/string_list.h"

typedef struct {
    bool succeeded;
    bytes output;         /* standard output */
    const char *messages; /* standard error */
} clang_result;

const char *clang_program(void);

/* A crash, a limit or a missing clang fails the job. `directory` may be NULL. */
clang_result clang_run(job *work, const char *directory, const string_list *arguments);

#endif
